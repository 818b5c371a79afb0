# shellcheck shell=bash
# Completion for bash. Commands, options and their words are read from phial's own help, so they cannot fall behind.

_phial() {
    local word=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]} command=${COMP_WORDS[1]} choices
    local plugins=() mark=
    if ((COMP_CWORD == 1)); then
        choices=$("$1" --help | sed -n 's/^  \([a-z-]*\) .*/\1/p')
    elif [[ $word == -* ]]; then
        choices=$("$1" "$command" --help 2>/dev/null | sed -n 's/^  .\{4\}\(--[a-z-]*\).*/\1/p')
    elif [[ $previous =~ ^(-p|--pass|--annotate|--derive)$ ]]; then
        # A pass may be a file, and bash offers files by itself only when there is no other choice.
        compopt -o filenames -o plusdirs
        mapfile -t plugins < <(compgen -f -- "$word" | grep -E '\.(c|cc|cpp|cxx|so)$')
        [[ $previous != --derive ]] || mark='(--derive)'
        choices=$("$1" passes | sed -n "s/^\([a-z_-][a-z_-]*\) .*$mark\$/\1/p")
    elif [[ $previous =~ ^--[a-z-]+$ ]]; then
        choices=$("$1" "$command" --help 2>/dev/null | sed -n "s/^  .\{4\}$previous \([a-z-]*|[a-z|-]*\).*/\1/p" | tr '|' ' ')
    fi
    mapfile -t COMPREPLY < <(compgen -W "${choices:-}" -- "$word")
    COMPREPLY+=("${plugins[@]}")
}

complete -o default -F _phial phial
