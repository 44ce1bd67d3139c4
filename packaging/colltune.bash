# Completion for colltune. Commands and options come from its own help.
_colltune() {
    local word=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]} choices='' i
    for ((i = 2; i < COMP_CWORD; i++)); do
        [[ ${COMP_WORDS[i]} == -- ]] || continue
        ((i + 1 == COMP_CWORD)) && mapfile -t COMPREPLY < <(compgen -c -- "$word")
        return 0
    done
    case $COMP_CWORD:$previous:$word in
    1:*) choices=$("$1" --help | sed -n '/^Commands:/,/^$/s/^  \([a-z]*\) .*/\1/p') ;;
    *:--assume:*) choices='commutative-ops matching-types same-types full-arguments' ;;
    *:--config:*) choices='quick standard thorough' ;;
    *:--method:*) choices='clock slowest root' ;;
    *:--target:*) choices='library selector' ;;
    *:--collectives:*)
        choices=$(echo all nonblocking {,i}{allgather,allgatherv,allreduce,alltoall,alltoallv,barrier,bcast} \
            {,i}{exscan,gather,gatherv,reduce,reduce_scatter,reduce_scatter_block,scan,scatter,scatterv})
        ;;
    *:-*) choices=$("$1" "${COMP_WORDS[1]}" --help 2>/dev/null | sed -n 's/^  \(--[a-z-]*\).*/\1/p') ;;
    esac
    # In a list, only the last item is completed.
    mapfile -t COMPREPLY < <(compgen -P "${word%"${word##*,}"}" -W "$choices" -- "${word##*,}")
}
complete -o default -F _colltune colltune
