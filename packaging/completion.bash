# Completion of flowsolve's command line in bash. `make install` fills in the examples.

# _flowsolve_offer COMPGEN-OPTIONS...
_flowsolve_offer() {
  mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen "$@")
}

_flowsolve() {
  local typed=$2 previous=$3
  local options='--set --device --split --output --fresh --restart --check --quiet --timings
                 --signal-file --example --keys --help --version'
  # Bash splits --device=cpu into three words.
  if [[ $previous == = ]]; then previous=${COMP_WORDS[COMP_CWORD - 2]}; fi

  COMPREPLY=()
  case $previous in
  --set | --split) ;;
  --device) _flowsolve_offer -W 'auto cpu gpu' -- "$typed" ;;
  --example) _flowsolve_offer -W '@EXAMPLES@' -- "$typed" ;;
  --output) _flowsolve_offer -d -- "$typed" ;;
  --signal-file) _flowsolve_offer -f -- "$typed" ;;
  --restart) _flowsolve_offer -o plusdirs -f -X '!*.h5' -- "$typed" ;;
  *)
    if [[ $typed == -* ]]; then
      _flowsolve_offer -W "$options" -- "$typed"
    else
      _flowsolve_offer -o plusdirs -f -X '!*.ini' -- "$typed"
    fi
    ;;
  esac
}

complete -o filenames -F _flowsolve flowsolve
