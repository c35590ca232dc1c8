# Removes what the last run left in the checkout, the home folder and the temporary one, so that the next cannot see it.
# Dependencies and compilers' caches stay. They hold nothing but what this same tree made.
if [ -e "$FOREMAN_HOME/began" ]; then
  kept=(-path "${FOREMAN_HOME%/*}" -o -name .git -o -path '*/node_modules/[!.]*' -o -name .pnpm -o -name site-packages)
  for name in target .venv .tox .nox .cargo .rustup .m2 .gradle .npm .yarn .bun .local go-build node-compile-cache; do
    kept+=(-o -name $name)
  done
  for name in go .cache/uv .cache/pip .cache/pnpm .cache/node .cache/yarn .cache/pypoetry; do
    kept+=(-o -path "$HOME/$name")
  done
  find "$PWD" "$HOME" "${TMPDIR:-/tmp}" -mindepth 1 \( "${kept[@]}" \) -prune -o -cnewer "$FOREMAN_HOME/began" -print0 \
    > "$FOREMAN_HOME/left" 2> /dev/null
  if [ -s "$FOREMAN_HOME/left" ]; then
    xargs -0 rm -f < "$FOREMAN_HOME/left" 2> /dev/null
    sort -rz "$FOREMAN_HOME/left" | xargs -0 rmdir 2> /dev/null
  fi
  git ls-files -z --deleted > "$FOREMAN_HOME/gone"
  [ ! -s "$FOREMAN_HOME/gone" ] || git -c core.hooksPath=/dev/null checkout-index -z --stdin < "$FOREMAN_HOME/gone"
fi
