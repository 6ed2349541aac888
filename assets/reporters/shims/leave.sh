# Shared by the shims, which stand first on a check's PATH and end by starting the real program.
shims=${0%/*/*}
reports=${GAFFER_REPORTS-}

# Takes the folders that start with $1 off PATH.
leave() {
  rest=$PATH: kept=
  while [ -n "$rest" ]; do
    folder=${rest%%:*} rest=${rest#*:}
    case $folder/ in "$1"/*) ;; *) kept=$kept$folder: ;; esac
  done
  PATH=${kept%:}
}
