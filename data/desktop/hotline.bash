# Completion for hotline and hotline-cli. Commands, options and events are asked of the programs.

# Completes the last item of a comma-separated list from the words in $1.
_hotline_list()
{
    local last=${cur##*,}
    COMPREPLY=($(compgen -P "${cur%"$last"}" -W "$1" -- "$last"))
    __ltrim_colon_completions "$cur"
}

_hotline()
{
    local cur prev words cword split
    _init_completion -s -n : || return

    local i help=("$1" --help-all)
    for ((i = 1; i < cword; i++)); do
        if [[ ${words[i]} == -- ]]; then
            while [[ ${COMP_WORDS[i]} != -- ]]; do ((i++)); done
            _command_offset $((i + 1))
            return
        fi
    done

    if [[ $1 == *-cli ]]; then
        if ((cword == 1)); then
            COMPREPLY=($(compgen -W "$("$1" --help | awk '/^  [a-z]/ { print $1 }')" -- "$cur"))
            return
        fi
        help=("$1" "${words[1]}" --help-all)
    fi

    case $prev in
        -e | --event)
            _hotline_list "$("${1%-cli}-cli" list 2>/dev/null | awk -F '[ ,]+' '/^  / { print $2 }')"
            ;;
        -p | --pid) _pids ;;
        -s | --sort) _hotline_list 'comm pid tid cpu dso symbol srcline' ;;
        -u | --uid) COMPREPLY=($(compgen -u -- "$cur")) ;;
        --call-graph) COMPREPLY=($(compgen -W 'dwarf fp none' -- "$cur")) ;;
        --format) COMPREPLY=($(compgen -W 'folded pprof svg' -- "$cur")) ;;
        --percentage) COMPREPLY=($(compgen -W 'absolute relative' -- "$cur")) ;;
        --symfs) _filedir -d ;;
        *)
            if [[ $cur == -* ]]; then
                COMPREPLY=($(compgen -W "$("${help[@]}" | _parse_help - | tr -d =)" -- "$cur"))
            else
                _filedir
            fi
            ;;
    esac
}

complete -F _hotline hotline hotline-cli
