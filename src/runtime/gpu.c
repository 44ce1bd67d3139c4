#include "src/runtime/gpu.h"

#include "src/runtime/pool.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/auxv.h>
#include <unistd.h>

typedef struct {
    const char *name;   /* how its file's name starts, up to a dot or a hyphen */
    const char *symbol; /* any of its own */
    const char *copy, *wait;
} runtime;

enum { NVIDIA_DRIVER, RUNTIME_COUNT = 5 };

static const runtime RUNTIMES[RUNTIME_COUNT] = {
    [NVIDIA_DRIVER] = {"libcuda", "cuInit", "cuMemcpy", "cuStreamSynchronize"},
    {"libcudart", "cudaMalloc", "cudaMemcpy", "cudaStreamSynchronize"},
    {"libamdhip64", "hipMalloc", "hipMemcpy", "hipStreamSynchronize"},
    {"libhsa-runtime64", "hsa_init", NULL, NULL},
    {"libze_loader", "zeInit", NULL, NULL},
};

typedef struct {
    unsigned runtimes;        /* a bit for each that is loaded */
    unsigned long long loads; /* of any library, since the process began */
    char copier[PATH_MAX];    /* the path of the first in RUNTIMES */
} census;

static int count_library(struct dl_phdr_info *library, size_t size, void *context)
{
    (void)size;
    census *seen = context;
    seen->loads = library->dlpi_adds;
    const char *file = basename(library->dlpi_name);
    for (int i = 0; i < RUNTIME_COUNT; i++) {
        size_t length = strlen(RUNTIMES[i].name);
        if (strncmp(file, RUNTIMES[i].name, length) != 0 || !strchr(".-", file[length]))
            continue;
        seen->runtimes |= 1U << i;
        if (__builtin_ctz(seen->runtimes) == i)
            snprintf(seen->copier, sizeof seen->copier, "%s", library->dlpi_name);
    }
    return 0;
}

static census take_census(void)
{
    census seen = {0};
    dl_iterate_phdr(count_library, &seen);
    return seen;
}

bool ct_node_has_gpu(void)
{
    int (*intel_gpus_work)(void) = NULL;
    *(void **)&intel_gpus_work = dlsym(RTLD_DEFAULT, "MPIX_Query_ze_support");
    return access("/dev/nvidiactl", F_OK) == 0 || access("/dev/kfd", F_OK) == 0 ||
           take_census().runtimes >> NVIDIA_DRIVER & 1 || (intel_gpus_work && intel_gpus_work());
}

static unsigned early_runtimes;

/* An MPI that is built for GPUs loads their runtime in MPI_Init, whatever the program. */
__attribute__((constructor)) static void note_early_runtimes(void)
{
    early_runtimes = take_census().runtimes;
}

const char *ct_programs_gpu_runtime(void)
{
    Dl_info mpi;
    if (!early_runtimes || !dladdr((void *)PMPI_Get_library_version, &mpi))
        return NULL;
    void *mpis_libraries = dlopen(mpi.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
    const char *found = NULL;
    for (int i = 0; !found && i < RUNTIME_COUNT; i++)
        if (early_runtimes >> i & 1 &&
            !(mpis_libraries && dlsym(mpis_libraries, RUNTIMES[i].symbol)))
            found = RUNTIMES[i].name;
    if (mpis_libraries)
        dlclose(mpis_libraries);
    dlerror();
    return found;
}

static void *const QUIET = NULL;
static void *const RAISED = (void *)&RAISED;
void *const *ct_gpu_alarm = &QUIET;

static void *last_library;
static atomic_bool has_found;
static atomic_ullong loads_seen;
static uintptr_t program_start, stack_top;

static int count_loads(struct dl_phdr_info *library, size_t size, void *loads)
{
    (void)size;
    *(unsigned long long *)loads = library->dlpi_adds;
    return 1;
}

bool ct_look_for_gpu_runtime(void)
{
    if (has_found)
        return true;
    unsigned long long loads = 0;
    dl_iterate_phdr(count_loads, &loads);
    if (loads != loads_seen) {
        census seen = take_census();
        if (seen.runtimes)
            has_found = true;
        loads_seen = seen.loads;
    }
    return has_found;
}

/* The loader appends to its list. So while its last library is held, that one's link to the next
 * tells, without a lock, whether anything has been loaded since. */
void ct_gpu_watch_start(void)
{
    program_start = getauxval(AT_PHDR);
    stack_top = getauxval(AT_RANDOM);
    void *program = dlopen(NULL, RTLD_LAZY);
    struct link_map *last = NULL;
    dlinfo(program, RTLD_DI_LINKMAP, &last);
    dlclose(program);
    while (last->l_next)
        last = last->l_next;
    last_library = dlopen(last->l_name, RTLD_LAZY | RTLD_NOLOAD);
    ct_gpu_alarm =
        last_library && !ct_look_for_gpu_runtime() ? (void *const *)&last->l_next : &RAISED;
}

void ct_gpu_watch_stop(void)
{
    ct_gpu_alarm = &QUIET;
    if (last_library)
        dlclose(last_library);
    last_library = NULL;
}

/* The program's static data and heap, and the first thread's stack, where short buffers lie. Linux
 * maps nothing else within 128 MiB below the top of that stack. */
static bool is_plainly_host_memory(uintptr_t address)
{
    enum { STACK_GAP_BYTES = 128 << 20 };
    return (address >= program_start && address < (uintptr_t)sbrk(0)) ||
           (address < stack_top && stack_top - address < STACK_GAP_BYTES);
}

/* The kernel answers for any vendor, where a runtime might first have to start. It refuses a
 * device's memory even if that is mapped through to the host. */
bool ct_host_can_read(const void *address)
{
    char byte = 0;
    return is_plainly_host_memory((uintptr_t)address) ||
           ct_copy_between_processes(getpid(), (ct_slice){&byte, 1}, (char *)address, false);
}

ct_gpu_copier ct_gpu_find_copier(void)
{
    ct_gpu_copier copier = {0};
    census seen = take_census();
    const runtime *first = seen.runtimes ? &RUNTIMES[__builtin_ctz(seen.runtimes)] : NULL;
    void *library = first && first->copy ? dlopen(seen.copier, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    if (library) {
        *(void **)&copier.copy = dlsym(library, first->copy);
        *(void **)&copier.wait = dlsym(library, first->wait);
        dlclose(library);
    }
    return copier;
}

/* The driver's function takes no direction. A copy to the device may return before it is done. */
bool ct_gpu_copy(ct_gpu_copier copier, void *to, const void *from, size_t bytes)
{
    enum { DIRECTION_BY_ADDRESS = 4 };
    return copier.copy && copier.copy(to, from, bytes, DIRECTION_BY_ADDRESS) == 0 &&
           (!copier.wait || copier.wait(NULL) == 0);
}
