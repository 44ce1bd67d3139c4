#include "src/hardware/network.h"

#include <glob.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define ETHERNET "Ethernet"
#define MBPS UINT64_C(1000000)

typedef struct {
    char text[PATH_MAX];
} path;

typedef struct {
    char text[CT_KIND_SIZE];
} word;

static path path_in(const char *folder, const char *name)
{
    path joint;
    if (snprintf(joint.text, sizeof joint.text, "%s/%s", folder, name) >= PATH_MAX)
        *joint.text = '\0';
    return joint;
}

/* "" if the file cannot be read. */
static word first_line(const char *folder, const char *name)
{
    char line[CT_KIND_SIZE];
    FILE *file = fopen(path_in(folder, name).text, "re");
    word value;
    ct_kind_name(file && fgets(line, sizeof line, file) ? line : "", value.text);
    if (file)
        fclose(file);
    return value;
}

/* The caller frees them with globfree. */
static glob_t paths_like(const char *folder, const char *pattern)
{
    glob_t found = {0};
    glob(path_in(folder, pattern).text, 0, NULL, &found);
    return found;
}

typedef struct {
    bool is_fabric;
    uint64_t bps; /* 0 if it is not known */
    word kind;
    int ports;
} network;

/* An RDMA port's rate reads like "2.5 Gb/sec (1X SDR)". Omni-Path calls itself InfiniBand, and only
 * the driver tells them apart. */
static network rdma_port(const char *folder)
{
    network port = {.ports = 1};
    unsigned gbps = 0;
    unsigned tenths = 0;
    if (!strstr(first_line(folder, "state").text, ": ACTIVE") ||
        sscanf(first_line(folder, "rate").text, "%u.%1u", &gbps, &tenths) < 1)
        return (network){0};
    port.bps = (1000 * (uint64_t)gbps + 100 * (uint64_t)tenths) * MBPS;
    word layer = first_line(folder, "link_layer");
    port.is_fabric = strcmp(layer.text, ETHERNET) != 0;
    path driver = {""};
    bool has_driver =
        readlink(path_in(folder, "../../device/driver").text, driver.text, PATH_MAX - 1) > 0;
    snprintf(port.kind.text, sizeof port.kind.text, "%.12s %.12s",
             has_driver ? basename(driver.text) : "RDMA", layer.text);
    return port;
}

static network best_rdma_ports(const char *classes)
{
    network best = {0};
    glob_t ports = paths_like(classes, "infiniband/*/ports/*");
    for (size_t i = 0; i < ports.gl_pathc; i++) {
        network port = rdma_port(ports.gl_pathv[i]);
        if (port.is_fabric != best.is_fabric ? port.is_fabric : port.bps > best.bps)
            best = port;
        else if (port.is_fabric && port.bps == best.bps)
            best.ports++;
    }
    globfree(&ports);
    return best;
}

/* A virtual interface's speed is made up. A bond, a bridge or a VLAN is as fast as the best of the
 * ports below it. */
static uint64_t link_bps(const char *links, const ct_interfaces *interfaces, const char *name)
{
    static const char LOWER[] = "lower_";
    path folder = path_in(links, name);
    bool is_device = access(path_in(folder.text, "device").text, F_OK) == 0;
    long mbps = is_device ? strtol(first_line(folder.text, "speed").text, NULL, 10) : 0;
    uint64_t bps = mbps > 0 ? (uint64_t)mbps * MBPS : 0;
    glob_t below = paths_like(folder.text, "lower_*");
    for (size_t i = 0; i < below.gl_pathc; i++) {
        uint64_t port_bps =
            link_bps(links, interfaces, basename(below.gl_pathv[i]) + strlen(LOWER));
        bps = port_bps > bps ? port_bps : bps;
    }
    globfree(&below);
    const ct_interface *own = ct_interface_named(interfaces, name);
    return own && own->shaped_bps && (!bps || own->shaped_bps < bps) ? own->shaped_bps : bps;
}

static network best_network(const char *classes, const ct_interfaces *interfaces)
{
    network best = best_rdma_ports(classes);
    path links = path_in(classes, "net");
    for (int i = 0; !best.is_fabric && i < interfaces->count; i++) {
        const ct_interface *each = &interfaces->items[i];
        uint64_t bps = each->is_addressed ? link_bps(links.text, interfaces, each->name) : 0;
        if (bps > best.bps)
            best = (network){.bps = bps, .kind = {ETHERNET}, .ports = 1};
    }
    return best;
}

void ct_describe_network(const char *classes, const ct_interfaces *interfaces,
                         char name[CT_KIND_SIZE])
{
    network best = best_network(classes, interfaces);
    const char *const units[] = {"", "k", "M", "G", NULL};
    const char *const *unit = units;
    uint64_t rate = best.bps;
    for (; unit[1] && rate % 1000 == 0; unit++)
        rate /= 1000;
    char ports[16] = "";
    if (best.ports > 1)
        snprintf(ports, sizeof ports, "%d x ", best.ports);
    char text[3 * CT_KIND_SIZE];
    snprintf(text, sizeof text, "%s%s %" PRIu64 " %sbit/s", ports, best.kind.text, rate, *unit);
    ct_kind_name(rate ? text : "a link of unknown rate", name);
}
