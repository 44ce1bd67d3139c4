#include "src/hardware/interfaces.h"

#include <errno.h>
#include <ifaddrs.h>
#include <linux/pkt_sched.h>
#include <linux/rtnetlink.h>
#include <netinet/in.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

ct_interface *ct_interface_named(const ct_interfaces *interfaces, const char *name)
{
    for (int i = 0; i < interfaces->count; i++)
        if (strcmp(interfaces->items[i].name, name) == 0)
            return &interfaces->items[i];
    return NULL;
}

/* NULL if memory runs out. An address may have a label such as eth0:1. */
static ct_interface *entry_for(ct_interfaces *interfaces, const char *label)
{
    ct_interface fresh = {0};
    snprintf(fresh.name, sizeof fresh.name, "%.*s", (int)strcspn(label, ":"), label);
    ct_interface *known = ct_interface_named(interfaces, fresh.name);
    if (known)
        return known;
    ct_interface *longer =
        reallocarray(interfaces->items, (size_t)interfaces->count + 1, sizeof *longer);
    if (!longer)
        return NULL;
    interfaces->items = longer;
    longer[interfaces->count] = fresh;
    return &longer[interfaces->count++];
}

/* Any port that is up gives itself a link-local IPv6 address. */
static bool is_reachable(const struct ifaddrs *entry)
{
    const struct sockaddr *address = entry->ifa_addr;
    if (!address || (entry->ifa_flags & (IFF_RUNNING | IFF_LOOPBACK)) != IFF_RUNNING)
        return false;
    return address->sa_family == AF_INET ||
           (address->sa_family == AF_INET6 &&
            !IN6_IS_ADDR_LINKLOCAL(&((const struct sockaddr_in6 *)address)->sin6_addr));
}

static void add_addressed(ct_interfaces *interfaces)
{
    struct ifaddrs *all = NULL;
    if (getifaddrs(&all) != 0)
        return;
    for (const struct ifaddrs *each = all; each; each = each->ifa_next) {
        ct_interface *entry = is_reachable(each) ? entry_for(interfaces, each->ifa_name) : NULL;
        if (entry)
            entry->is_addressed = true;
    }
    freeifaddrs(all);
}

typedef struct {
    const void *at;
    int size;
} payload;

/* It is empty if there is no such attribute. */
static payload attribute_in(payload attributes, int type)
{
    for (const struct rtattr *each = attributes.at; RTA_OK(each, attributes.size);
         each = RTA_NEXT(each, attributes.size))
        if ((each->rta_type & NLA_TYPE_MASK) == type)
            return (payload){RTA_DATA(each), (int)RTA_PAYLOAD(each)};
    return (payload){0};
}

static bool copy_out(payload from, void *to, size_t size)
{
    return from.at && (size_t)from.size >= size && memcpy(to, from.at, size);
}

static void take_queue(const struct nlmsghdr *message, ct_interfaces *interfaces)
{
    const struct tcmsg *queue = NLMSG_DATA(message);
    payload attributes = {TCA_RTA(queue), (int)TCA_PAYLOAD(message)};
    payload options = attribute_in(attributes, TCA_OPTIONS);
    char kind[sizeof "tbf"];
    struct tc_tbf_qopt bucket;
    char name[IF_NAMESIZE];
    if (!copy_out(attribute_in(attributes, TCA_KIND), kind, sizeof kind) ||
        memcmp(kind, "tbf", sizeof kind) != 0 ||
        !copy_out(attribute_in(options, TCA_TBF_PARMS), &bucket, sizeof bucket) ||
        !if_indextoname((unsigned)queue->tcm_ifindex, name))
        return;
    uint64_t bytes_per_s = bucket.rate.rate;
    copy_out(attribute_in(options, TCA_TBF_RATE64), &bytes_per_s, sizeof bytes_per_s);
    ct_interface *entry = entry_for(interfaces, name);
    if (entry)
        entry->shaped_bps = 8 * bytes_per_s;
}

/* False after the last part of the answer. */
static bool take_queues(int kernel, ct_interfaces *interfaces)
{
    enum { LONGEST_PART_BYTES = 32 << 10 };
    _Alignas(struct nlmsghdr) char part[LONGEST_PART_BYTES];
    ssize_t left = TEMP_FAILURE_RETRY(recv(kernel, part, sizeof part, 0));
    bool has_more = left > 0;
    for (const struct nlmsghdr *each = (const void *)part; has_more && NLMSG_OK(each, left);
         each = NLMSG_NEXT(each, left)) {
        has_more = each->nlmsg_type == RTM_NEWQDISC;
        if (has_more)
            take_queue(each, interfaces);
    }
    return has_more;
}

static void add_shaped(ct_interfaces *interfaces)
{
    struct {
        struct nlmsghdr header;
        struct tcmsg all;
    } request = {.header = {.nlmsg_len = sizeof request,
                            .nlmsg_type = RTM_GETQDISC,
                            .nlmsg_flags = NLM_F_REQUEST | NLM_F_DUMP}};
    int kernel = socket(AF_NETLINK, SOCK_RAW | SOCK_CLOEXEC, NETLINK_ROUTE);
    if (kernel < 0)
        return;
    for (bool has_more = send(kernel, &request, sizeof request, 0) > 0; has_more;)
        has_more = take_queues(kernel, interfaces);
    close(kernel);
}

ct_interfaces ct_interfaces_list(void)
{
    ct_interfaces interfaces = {0};
    add_addressed(&interfaces);
    add_shaped(&interfaces);
    return interfaces;
}
