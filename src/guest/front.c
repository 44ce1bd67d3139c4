#include "src/guest/front.h"

#include "src/core/start_mark.h"
#include "src/guest/next.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <pthread.h>
#include <stdio.h>

#define ATTACH "colltune_engine_attach"

static void *engine;

static struct link_map *object_at(const void *address)
{
    Dl_info info;
    struct link_map *object = NULL;
    return dladdr1(address, &info, (void **)&object, RTLD_DL_LINKMAP) ? object : NULL;
}

static bool comes_after_front(const void *address)
{
    const struct link_map *owner = object_at(address);
    const struct link_map *each = object_at(&engine)->l_next;
    while (each && each != owner)
        each = each->l_next;
    return each != NULL;
}

/* A module that was opened with RTLD_LOCAL, as Python's are, hides its MPI from RTLD_NEXT. */
static void *find_in_modules(const char *name)
{
    for (const struct link_map *each = object_at(&engine)->l_next; each; each = each->l_next) {
        void *module = dlopen(each->l_name, RTLD_LAZY | RTLD_NOLOAD);
        if (!module)
            continue;
        void *found = dlsym(module, ATTACH) ? NULL : dlsym(module, name);
        if (found && comes_after_front(found))
            return found;
        dlclose(module);
    }
    return NULL;
}

static void *find_next(const char *name)
{
    void *found = dlsym(RTLD_NEXT, name);
    found = found ? found : find_in_modules(name);
    dlerror();
    return found;
}

/* One library name means one binary interface. Tools seldom define the function that is compared.
 */
static bool runs_on_engines_mpi(void)
{
    static const char name[] = "PMPI_Get_library_version";
    void *own = dlopen(CT_MPI_LIBRARY, RTLD_LAZY | RTLD_NOLOAD);
    void *function = own ? dlsym(own, name) : NULL;
    bool same = function && function == find_next(name);
    if (own)
        dlclose(own);
    return same;
}

/* It lies near the front's real file, to which there may be links, or a path that was relative. */
static void *open_engine(void)
{
    struct link_map *front = object_at(&engine);
    char folder[PATH_MAX] = "";
    char path[2 * PATH_MAX];
    dlinfo(front, RTLD_DI_ORIGIN, folder);
    snprintf(path, sizeof path, "%s/%s", folder, basename(front->l_name));
    if (realpath(path, folder))
        *strrchr(folder, '/') = '\0';
    snprintf(path, sizeof path, "%s/%s", folder, ct_engine_file);
    return dlopen(path, RTLD_NOW | RTLD_LOCAL);
}

/* As under colltune run in a shell that has loaded a module. Their names differ in the version. */
static bool follows_own_copy(void)
{
    const struct link_map *front = object_at(&engine);
    const char *name = basename(front->l_name);
    for (const struct link_map *each = front->l_prev; each; each = each->l_prev)
        if (strncmp(basename(each->l_name), name, strcspn(name, ".") + 1) == 0)
            return true;
    return false;
}

static void load_engine(void)
{
    if (follows_own_copy())
        return;
    const char *obstacle =
        "the program does not use " CT_MPI_LIBRARY ", the MPI that colltune was built with";
    if (runs_on_engines_mpi()) {
        engine = open_engine();
        obstacle = engine ? NULL : dlerror();
    }
    if (engine) {
        ((__typeof__(colltune_engine_attach) *)dlsym(engine, ATTACH))(find_next);
    } else if (ct_is_first_rank()) {
        fprintf(stderr, "colltune: %s: %s\n", ct_without_engine, obstacle);
        ct_start_mark_remove();
    }
}

void *ct_engine_function(const char *name)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_engine);
    return engine ? dlsym(engine, name) : NULL;
}

/* For a program that has found a gate by its name, and has no such function of its own. */
static int fail(void)
{
    return MPI_ERR_OTHER;
}

void *ct_gate_target(const char *name)
{
    void *target = ct_engine_function(name);
    target = target ? target : find_next(name);
    return target ? target : (void *)fail;
}
