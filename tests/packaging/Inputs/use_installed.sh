#!/usr/bin/env bash
# use_installed.sh ROOT BUILD: installs a build in a temporary folder, moves it, and uses each part as a user would.
set -euo pipefail
trap 'echo "failed: $BASH_COMMAND"' ERR
root=$1 build=$2
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

cmake --install "$build" --prefix "$work/first" >log
mv first prefix
prefix=$work/prefix
docs=$prefix/share/doc/lathe
PATH=$prefix/bin:/usr/lib/llvm-22/bin:/usr/bin:/bin
if grep -rIlF -e "$root/" -e "$build/" -e "$work" prefix; then exit 1; fi

echo "== a module"
lathe -filetype=obj "$docs/examples/gcd.ll" -o gcd.o
echo 'int gcd(int, int); int main(void) { __builtin_printf("%d\n", gcd(1071, 462)); }' >main.c
lathe-cc main.c gcd.o -o gcd
./gcd

echo "== the example, through find_package"
cmake -S "$docs/examples/calc" -B calc -DCMAKE_PREFIX_PATH="$prefix" >log
cmake --build calc >log
calc/calc "$docs/examples/calc/tour.calc"

echo "== a C program, through pkg-config"
sed -n '/^```c$/,/^```$/p' "$docs/docs/library.md" | sed '/^```/d' >twice.c
PKG_CONFIG_PATH=$(dirname "$(find "$prefix" -name lathe.pc)")
export PKG_CONFIG_PATH
libraries=$(pkg-config --variable=libdir lathe)
$CC twice.c $(pkg-config --cflags --libs lathe) -o shared
LD_LIBRARY_PATH=$libraries ./shared
mkdir aside && mv "$libraries"/liblathe.so* aside
$CC twice.c $(pkg-config --static --cflags --libs lathe) -o static
./static
mv aside/* "$libraries"

echo "== the man page"
MANWIDTH=200 LC_ALL=C man --warnings -l "$prefix/share/man/man1/lathe.1" 2>warnings | tee manual
diff /dev/null warnings
for subcommand in "" $(lathe --help | sed -n 's/^  *lathe \([a-z][a-z+]*\) .*/\1/p'); do
  grep -q "^   lathe${subcommand:+ }$subcommand\$" manual
  [[ $subcommand == c[c+]* ]] && own='^  -[^ ]*lathe[^ ]*' || own='^  -[^ ]*'
  for flag in $(lathe $subcommand --help | grep -o "$own"); do grep -qF -e "$flag" manual; done
done

echo "== the packages"
cpack --config "$build/CPackConfig.cmake" -D CPACK_DEBIAN_COMPRESSION_TYPE=none -B packages >log 2>&1 ||
  cat log
dpkg-deb --field packages/lathe_*.deb Package Depends
dpkg-deb --extract packages/lathe_*.deb deb
mkdir tarball && tar -xf packages/lathe-*.tar.gz -C tarball --strip-components=1
for tree in deb/usr tarball; do diff <(cd prefix && find . | sort) <(cd $tree && find . | sort); done
deb/usr/bin/lathe --version
echo "== done"
