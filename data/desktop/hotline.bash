# Completion for hotline and hotline-cli. Commands and options are read from their --help.

_hotline()
{
    local cur prev words cword
    _init_completion -n : || return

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
        -p | --pid) _pids ;;
        -u | --uid) COMPREPLY=($(compgen -u -- "$cur")) ;;
        --call-graph) COMPREPLY=($(compgen -W 'dwarf fp none' -- "$cur")) ;;
        --format) COMPREPLY=($(compgen -W 'folded pprof svg' -- "$cur")) ;;
        --percentage) COMPREPLY=($(compgen -W 'absolute relative' -- "$cur")) ;;
        --sort) COMPREPLY=($(compgen -W 'comm pid tid cpu dso symbol srcline' -- "$cur")) ;;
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
