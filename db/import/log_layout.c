#include "db/import/log_layout.h"

#define BAD(error, ...) CT_FAIL(error, COLLTUNE_ERR_INPUT, __VA_ARGS__)
#define UNSAID(error, ...) CT_FAIL(error, COLLTUNE_ERR_USAGE, __VA_ARGS__)

colltune_status ct_layout_of_ranks(int ranks, colltune_layout job, colltune_layout *layout,
                                   colltune_error *error)
{
    if (!job.ppn && (!job.nodes || ranks % job.nodes))
        return BAD(error, "%d ranks do not say how many shared a node; give --ppn", ranks);
    int ppn = !job.ppn ? ranks / job.nodes : ranks < job.ppn ? ranks : job.ppn;
    if (ranks % ppn)
        return BAD(error, "%d ranks do not fill nodes of %d evenly", ranks, ppn);
    if (job.nodes && ranks / ppn > job.nodes)
        return BAD(error, "%d ranks do not fit on %d nodes of %d", ranks, job.nodes, ppn);
    *layout = (colltune_layout){ranks / ppn, ppn};
    return COLLTUNE_OK;
}

static colltune_layout layout_of_launch(ct_launch launch)
{
    colltune_layout layout = launch.layout;
    if (launch.ranks && layout.nodes && !layout.ppn && launch.ranks % layout.nodes == 0)
        layout.ppn = launch.ranks / layout.nodes;
    if (launch.ranks && layout.ppn && !layout.nodes)
        layout.nodes = (launch.ranks - 1) / layout.ppn + 1;
    return layout;
}

/* `second` fills in what `first` leaves open. */
static colltune_layout either(colltune_layout first, colltune_layout second)
{
    return (colltune_layout){first.nodes ? first.nodes : second.nodes,
                             first.ppn ? first.ppn : second.ppn};
}

/* 0 x 0 if the nodes have different numbers of them, or if the job has no such nodes. */
static colltune_layout layout_of_group(const int *members, int count, colltune_layout job)
{
    int *nodes = ct_allocate((size_t)count, sizeof *nodes);
    for (int i = 0; i < count; i++)
        nodes[i] = members[i] / job.ppn;
    ct_sort(nodes, (size_t)count, sizeof *nodes, ct_order_ints);
    int ppn = 1;
    while (ppn < count && nodes[ppn] == nodes[0])
        ppn++;
    bool even = count % ppn == 0 && (!job.nodes || nodes[count - 1] < job.nodes);
    for (int i = 1; i < count; i++)
        even &= (nodes[i] != nodes[i - 1]) == (i % ppn == 0);
    free(nodes);
    return even ? (colltune_layout){count / ppn, ppn} : (colltune_layout){0, 0};
}

static colltune_status layout_of_members(const ct_participants *who, colltune_layout job,
                                         colltune_layout *layout, colltune_error *error)
{
    size_t groups = who->groups ? (size_t)who->groups : 1;
    /* IMB cuts a long list short. */
    if (who->members.count != groups * (size_t)who->ranks)
        return who->members.count == 0 || (groups == 1 && !who->others_wait)
                   ? ct_layout_of_ranks(who->ranks, job, layout, error)
                   : BAD(error, "its list of ranks is not whole");
    for (size_t i = 0; i < groups; i++) {
        colltune_layout own =
            layout_of_group(who->members.items + i * (size_t)who->ranks, who->ranks, job);
        if (!own.nodes || (i > 0 && ct_layout_compare(own, *layout) != 0))
            return BAD(error, "its %d ranks do not lie evenly on the job's nodes of %d", who->ranks,
                       job.ppn);
        *layout = own;
    }
    return COLLTUNE_OK;
}

colltune_status ct_collective_layout(const ct_participants *who, colltune_layout said,
                                     colltune_layout *layout, colltune_error *error)
{
    colltune_layout launched = layout_of_launch(who->launch);
    colltune_layout job = either(said, launched);
    colltune_layout as_launched = either(launched, said);
    int ranks = who->launch.ranks;
    bool is_known = who->ranks ? job.ppn : !!ranks + !!job.nodes + !!job.ppn >= 2;
    if (!is_known)
        return UNSAID(error, who->ranks || ranks
                                 ? "the file does not say how many ranks shared a node; give --ppn"
                                 : "the file does not say where it ran; give --nodes and --ppn");
    int64_t in_all = (int64_t)job.nodes * job.ppn;
    if (job.nodes != as_launched.nodes || job.ppn != as_launched.ppn ||
        (!who->ranks && ranks && in_all && in_all != ranks))
        return BAD(error, "the command before it has another layout than --nodes and --ppn; "
                          "leave out the option that the commands vary");
    if (who->ranks)
        return layout_of_members(who, job, layout, error);
    if (!ranks && (in_all < 2 || in_all > CT_MAX_RANKS))
        return UNSAID(error, "a collective needs from 2 to %d ranks", CT_MAX_RANKS);
    return ct_layout_of_ranks(ranks ? ranks : (int)in_all, job, layout, error);
}

/* The options may be meant for a log's collectives, so a ping-pong's own launch comes first. */
colltune_status ct_ping_pong_layout(const ct_participants *who, colltune_layout said,
                                    colltune_layout *layout, colltune_error *error)
{
    colltune_layout job = either(layout_of_launch(who->launch), said);
    if (who->ranks > 2)
        return BAD(error, "several pairs of ranks ran at once");
    /* In a larger job IMB takes the first two ranks, as it does for a collective of two. */
    bool is_part = who->others_wait || who->groups > 1;
    bool within_node = job.nodes == 1 || (job.ppn > 1 && (job.nodes == 0 || is_part));
    *layout = within_node ? (colltune_layout){1, 2} : (colltune_layout){2, 1};
    if (who->ranks == 2 && who->members.count > 0 && job.ppn)
        CT_TRY(layout_of_members(who, job, layout, error));
    if (who->groups > 1 && layout->nodes == 2 && job.ppn > 1)
        return BAD(error, "several pairs of ranks shared the link");
    return COLLTUNE_OK;
}
