# Completion of `lathe` for bash. It learns the subcommands, the flags and their choices from --help.

_lathe() {
  local lathe=${1/#\~\//$HOME/} word=$2 previous=$3
  local name subcommands=() subcommand=() flag flags=()
  local usage='^(Usage:)? +lathe ([a-z+]+) ' line
  while IFS= read -r line; do
    [[ $line =~ $usage ]] && subcommands+=("${BASH_REMATCH[2]}")
  done < <("$lathe" --help 2>/dev/null)
  for name in "${subcommands[@]}"; do
    ((COMP_CWORD > 1)) && [[ ${COMP_WORDS[1]} == "$name" ]] && subcommand=("$name")
  done
  while IFS= read -r line; do
    [[ $line == '  -'* ]] && read -r flag _ <<<"$line" && flags+=("$flag")
  done < <("$lathe" "${subcommand[@]}" --help 2>/dev/null)

  # Bash splits a word at `=`.
  local choices=() dash='' is_value=''
  if [[ ${COMP_WORDS[COMP_CWORD]} == = ]]; then
    word='' previous=${COMP_WORDS[COMP_CWORD - 1]} is_value=yes
  elif [[ $previous == = ]]; then
    previous=${COMP_WORDS[COMP_CWORD - 2]} is_value=yes
  fi
  if [[ $word == -* && ! $is_value ]]; then
    [[ $word == --* && ${flags[*]} != *' --'* ]] && dash=- # Lathe's own flags take one dash or two.
    for flag in "${flags[@]}"; do
      case $flag in
        *=*) choices+=("$dash${flag%%=*}=") ;;
        -O0'|'*) choices+=("$dash"-O{0..3}) ;;
        *) choices+=("$dash${flag%%<*}") ;;
      esac
    done
  elif ((COMP_CWORD == 1)); then
    choices=("${subcommands[@]}")
  else
    for flag in "${flags[@]}"; do
      [[ $flag == "${previous/#--/-}="*'|'* ]] && IFS='|' read -r -a choices <<<"${flag#*=}"
    done
  fi
  COMPREPLY=()
  for name in "${choices[@]}"; do
    [[ $name == "$word"* ]] && COMPREPLY+=("$name")
  done

  if ((COMP_CWORD == 1)) && [[ $word != -* ]]; then
    compopt -o filenames 2>/dev/null
    mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen -f -- "$word")
  fi
  [[ ${COMPREPLY[*]} == *= ]] && compopt -o nospace 2>/dev/null
  return 0
}

complete -o default -F _lathe lathe lathe-cc lathe-c++
