#include "src/core/directory.h"
#include "src/core/memory.h"
#include "src/hardware/network.h"
#include "src/hardware/node.h"
#include "src/table/write.h"
#include "tests/unit/suite.h"

#include <ftw.h>
#include <unistd.h>

static const char *const PROCESSORS[][2] = {
    {"processor\t: 0\ncpu family\t: 6\nmodel\t\t: 143\nmodel name\t: Intel(R) Xeon(R) Platinum 8480+  \n"
     "cpu MHz\t\t: 1999.8\n\nprocessor\t: 1\nmodel\t\t: 1\n",
     "Intel(R) Xeon(R) Platinum 8480+ (6/143)"},
    {"processor\t: 0\nCPU implementer\t: 0x41\nCPU part\t: 0xd4f\n", "processor (0x41/0xd4f)"},
    {"processor\t: 0\ncpu\t\t: POWER9, altivec supported\n", "POWER9, altivec supported"},
    {"", "processor"},
};

START_TEST(a_processor_is_named_by_its_model)
{
    char name[CT_KIND_SIZE];
    ct_describe_processor(ct_temporary_file(PROCESSORS[_i][0]), name);
    ck_assert_str_eq(name, PROCESSORS[_i][1]);
}

static char classes[] = "/tmp/colltune-classes-XXXXXX";

static void put(const char *folder, const char *name, const char *text)
{
    char *path = ct_format("%s/%s/%s", classes, folder, name);
    char *parent = ct_parent_of(path);
    ck_assert_int_eq(ct_make_directories(parent, NULL), COLLTUNE_OK);
    FILE *file = fopen(path, "w");
    fprintf(file, "%s\n", text);
    fclose(file);
    free(parent);
    free(path);
}

static void put_link(const char *folder, const char *mbps)
{
    put(folder, "device/vendor", "0x8086");
    put(folder, "speed", mbps);
}

static void put_port(const char *folder, const char *state, const char *layer, const char *rate)
{
    put(folder, "state", state);
    put(folder, "link_layer", layer);
    put(folder, "rate", rate);
}

static int remove_entry(const char *path, const struct stat *facts, int kind, struct FTW *walk)
{
    (void)facts;
    (void)kind;
    (void)walk;
    return remove(path);
}

#define ASSERT_NETWORK(interfaces, expected)               \
    do {                                                   \
        char name[CT_KIND_SIZE];                           \
        ct_describe_network(classes, &(interfaces), name); \
        ck_assert_str_eq(name, expected);                  \
    } while (0)

START_TEST(a_network_is_named_by_its_fabric_or_its_fastest_link)
{
    ck_assert_ptr_nonnull(mkdtemp(classes));
    ct_interface items[] = {{"docker0", true, 0}, {"eno1", true, 0}, {"bond0", true, 0}};
    ct_interfaces interfaces = {items, CT_LENGTH(items)};
    put("net/docker0", "speed", "100000");
    put("net/docker0", "lower_veth1", "");
    put("net/veth1", "speed", "100000");
    put_link("net/unaddressed", "400000");
    ASSERT_NETWORK(interfaces, "a link of unknown rate");
    put_link("net/eno1", "1000");
    ASSERT_NETWORK(interfaces, "Ethernet 1 Gbit/s");
    put("net/bond0", "lower_ens1", "");
    put_link("net/ens1", "25000");
    ASSERT_NETWORK(interfaces, "Ethernet 25 Gbit/s");
    items[2].shaped_bps = 2500000000;
    ASSERT_NETWORK(interfaces, "Ethernet 2500 Mbit/s");
    put_port("infiniband/a/ports/1", "4: ACTIVE", "Ethernet", "100 Gb/sec (4X EDR)");
    put_port("infiniband/b/ports/1", "1: DOWN", "InfiniBand", "400 Gb/sec (4X NDR)");
    ASSERT_NETWORK(interfaces, "RDMA Ethernet 100 Gbit/s");
    put_port("infiniband/c/ports/1", "4: ACTIVE", "InfiniBand", "2.5 Gb/sec (1X SDR)");
    ASSERT_NETWORK(interfaces, "RDMA InfiniBand 2500 Mbit/s");
    put_port("infiniband/d/ports/1", "4: ACTIVE", "InfiniBand", "56 Gb/sec (4X FDR)");
    put_port("infiniband/d/ports/2", "4: ACTIVE", "InfiniBand", "56 Gb/sec (4X FDR)");
    put("infiniband/d/device", "vendor", "0x15b3");
    char *driver = ct_format("%s/infiniband/d/device/driver", classes);
    ck_assert_int_eq(symlink("../../bus/pci/drivers/mlx4_core", driver), 0);
    free(driver);
    ASSERT_NETWORK(interfaces, "2 x mlx4_core InfiniBand 56 Gbit/s");
    nftw(classes, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

static ct_hardware hardware(const char *processor, const char *network, const char *partition)
{
    ct_hardware made = {0};
    ct_kinds_add(&made.processors, processor);
    ct_kinds_add(&made.networks, network);
    ct_kind_name(partition, made.partition);
    return made;
}

static int fit(const char *processor, const char *network, const char *partition, bool spans_nodes)
{
    ct_hardware made = hardware(processor, network, partition);
    ct_hardware job = hardware("p", "n", "batch");
    return ct_hardware_fit(&made, &job, spans_nodes);
}

START_TEST(a_closer_table_fits_better)
{
    ck_assert_int_eq(fit("other", "n", "batch", true), 0);
    ck_assert_int_eq(fit("other", "n", "batch", false), 0);
    ck_assert_int_eq(fit("p", "other", "batch", true), 0);
    ck_assert_int_gt(fit("", "", "", true), 0);
    ck_assert_int_gt(fit("p", "", "batch", true), fit("", "", "", true));
    ck_assert_int_gt(fit("p", "n", "other", true), fit("p", "", "batch", true));
    ck_assert_int_gt(fit("p", "n", "batch", true), fit("p", "n", "other", true));
    ck_assert_int_gt(fit("p", "other", "", false), fit("", "", "", false));
    ck_assert_int_gt(fit("p", "n", "", false), fit("p", "other", "", false));
}

START_TEST(nodes_merge_in_any_order_and_a_table_keeps_them)
{
    enum { MOST_NODES = 20 };
    ct_seed(_i);
    int count = ct_random(1, MOST_NODES);
    ct_hardware nodes[MOST_NODES];
    for (int i = 0; i < count; i++) {
        char names[3][CT_KIND_SIZE + 9] = {""};
        for (int k = 0; k < 3; k++)
            memset(names[k], ct_random(0, 1) ? 'a' : ct_random(11, 255),
                   ct_random(0, 1) ? 1 : sizeof names[k] - 1);
        nodes[i] = hardware(names[0], names[1], names[2]);
    }
    colltune_table table = {.mpi = "openmpi-4.1.4"};
    ct_hardware backwards = {0};
    for (int i = 0; i < count; i++) {
        ct_hardware_merge(&table.hardware, &nodes[i]);
        ct_hardware_merge(&backwards, &nodes[count - 1 - i]);
    }
    ck_assert_int_eq(memcmp(&table.hardware, &backwards, sizeof backwards), 0);
    char *text = ct_table_text(&table);
    colltune_table *loaded = NULL;
    colltune_error error;
    ASSERT_OK(colltune_table_load(ct_temporary_file(text), &loaded, &error), error);
    ck_assert_int_eq(memcmp(&loaded->hardware, &backwards, sizeof backwards), 0);
    ck_assert_int_gt(ct_hardware_fit(&loaded->hardware, &backwards, true), 0);
    colltune_table_free(loaded);
    free(text);
}

void ct_add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_processor_is_named_by_its_model, 0, CT_LENGTH(PROCESSORS));
    tcase_add_test(tests, a_network_is_named_by_its_fabric_or_its_fastest_link);
    tcase_add_test(tests, a_closer_table_fits_better);
    tcase_add_loop_test(tests, nodes_merge_in_any_order_and_a_table_keeps_them, 0, 30);
}
