#compdef lathe lathe-cc lathe-c++
# Completion of `lathe` for zsh. It learns the subcommands, the flags and their choices from --help.

local lathe=${(Q)words[1]/#\~\//$HOME/} line name help action
local -a match mbegin mend subcommands subcommand specs

for line in ${(f)"$($lathe --help 2>/dev/null)"}; do
  [[ $line =~ '^ +lathe ([a-z+]+) .*  ([^ ].*)' ]] || continue
  subcommands+=("$match[1]:$match[2]")
  (( CURRENT > 2 )) && [[ $words[2] == $match[1] ]] && subcommand=($match[1])
done
if (( $#subcommand )); then
  shift words
  (( CURRENT-- ))
elif (( CURRENT == 2 )) && [[ $PREFIX != -* ]]; then
  _describe -t commands subcommand subcommands
fi

if [[ ${lathe:t} == lathe-c* || $subcommand == c(c|++) ]]; then # These list clang's flags, in clang's way.
  [[ $PREFIX == -* ]] || { _files; return }
  compadd -- ${${${(M)${(f)"$($lathe $subcommand --help 2>/dev/null)"}:#  -*}#  }%%[ <]*}
  return
fi

# A long flag has its description on the next line.
for line in ${(f)"${$($lathe $subcommand --help 2>/dev/null)//$'\n'   /  }"}; do
  [[ $line =~ '^  (-[^ =]+)([ =]([^ ]+))?  +(.*)' ]] || continue
  name=$match[1] help="[${${match[4]//\[/\\[}//\]/\\]}]" action=_files
  [[ $match[3] == *'|'* ]] && action="(${match[3]//|/ })"
  if [[ $name == *'|'* ]]; then # -O0|1|2|3
    specs+=("*$name[1,2]-${help}:level:(${${name[3,-1]}//|/ })")
  elif [[ -n $match[3] ]]; then
    specs+=("*$name${match[2][1]/ /}${help}:${match[3]//:/\\:}:$action")
  else
    specs+=("*$name$help")
  fi
done
_arguments $specs '*:file:_files'
