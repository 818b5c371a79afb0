# shellcheck shell=bash
# Installing and building, for the scripts that source this file. All its output goes to stderr, and it leaves
# stdin and the working directory alone.

root=$(dirname "$(dirname "$(realpath "${BASH_SOURCE[0]}")")")

say() {
    printf 'phial: %s\n' "$*" >&2
}

has_command() {
    command -v "$1" >/dev/null
}

has_library() {
    pkg-config --exists "$1" 2>/dev/null
}

has_jdk() {
    [[ -x ${JAVA_HOME:-}/bin/javac ]] || has_command javac
}

has_sanitizers() {
    has_command clang && compgen -G "$(clang -print-runtime-dir)/libclang_rt.asan*" >/dev/null
}

missing=()

# need PACKAGE TEST...: notes the Debian package as missing unless the test passes.
need() {
    "${@:2}" || missing+=("$1")
}

need_build_packages() {
    need cmake has_command cmake
    need ninja-build has_command ninja
    need pkg-config has_command pkg-config
    need 'gcc, libc6-dev' has_command cc
    need libjemalloc-dev has_library jemalloc
    need libgraphviz-dev has_library libcgraph
    need libdeflate-dev has_library libdeflate
    need libjansson-dev has_library jansson
    need libxxhash-dev has_library libxxhash
}

# phial builds and starts without these.
need_run_packages() {
    need graphviz has_command dot
    need 'default-jdk-headless (>= 2:1.17) | openjdk-17-jdk-headless' has_jdk
}

need_test_packages() {
    need libcmocka-dev has_library cmocka
    need libasm-java test -e /usr/share/java/asm.jar
    need jq has_command jq
    # The package moreutils has another program called parallel.
    need parallel has_command env_parallel
    need zsh has_command zsh
    need dpkg-dev has_command dpkg-shlibdeps
    need file has_command file
    # Ubuntu has Chromium only as a snap; there the test of the page is skipped.
    ! grep -qsx ID=debian /etc/os-release || need chromium has_command chromium
    need nodejs has_command node
    need git has_command git
    need g++ has_command c++
    # The real programs that the oracles watch.
    need ant test -e /usr/share/java/ant.jar
    need libguava-java test -e /usr/share/java/guava.jar
    need libh2-java test -e /usr/share/java/h2.jar
    need libjackson2-databind-java test -e /usr/share/java/jackson-databind.jar
    need liblog4j2-java test -e /usr/share/java/log4j-core.jar
    need librhino-java test -e /usr/share/java/js.jar
    need libgoogle-gson-java test -e /usr/share/java/gson.jar
    need libpicocli-java test -e /usr/share/java/picocli.jar
    need libservlet-api-java test -e /usr/share/java/servlet-api.jar
}

need_lint_packages() {
    need git has_command git
    need clang-format has_command clang-format
    need clang-tidy has_command clang-tidy
    need shellcheck has_command shellcheck
    need eslint has_command eslint
    need node-typescript has_command tsc
}

# Installs what `need` found missing. Fails if that cannot be done here.
install_missing() {
    ((${#missing[@]})) || return 0
    local packages=("${missing[@]}") list as_root=()
    missing=()
    printf -v list '%s, ' "${packages[@]}"
    list=${list%, }
    ((EUID == 0)) || as_root=(sudo)
    if ! has_command apt-get || ! has_command "${as_root[0]:-env}"; then
        say "please install these Debian packages, or your system's equivalents: $list"
        return 1
    fi
    say "installing $list"
    local apt=("${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=120)
    # One unreachable repository fails the update, though the others may have all that is needed.
    "${apt[@]}" update >&2 </dev/null || true
    "${apt[@]}" satisfy -y --no-install-recommends "$list" >&2 </dev/null
}

# quietly COMMAND...: shows the command's output only if it fails.
quietly() {
    local output
    output=$("$@" 2>&1 </dev/null) || {
        printf '%s\n' "$output" >&2
        return 1
    }
}

# configure PRESET FOLDER [OPTION...]: does nothing if the folder is configured and no option is given.
configure() {
    local preset=$1 folder=$root/$2
    shift 2
    # CMake refuses a cache that was made before the project was moved, and a failed attempt leaves its options.
    if [[ ! -e $folder/build.ninja ]] || ! grep -qsxF "CMAKE_HOME_DIRECTORY:INTERNAL=$root" "$folder/CMakeCache.txt"; then
        rm -f "$folder/CMakeCache.txt" "$folder/build.ninja"
    fi
    [[ $# == 0 && -e $folder/build.ninja ]] || quietly cmake -S "$root" --preset "$preset" "$@"
}

# The release preset leaves the tests out until this is called, so that building phial needs none of their packages.
configure_tests() {
    configure release build
    grep -qsxF PHIAL_TESTS:BOOL=ON "$root/build/CMakeCache.txt" || configure release build -DPHIAL_TESTS=ON
}

# build TARGET...: builds in the release preset. The lock lets several scripts start at once.
build() {
    mkdir -p "$root/build"
    (
        flock 9
        configure release build && quietly cmake --build "$root/build" --target "$@"
    ) 9>"$root/build/setup.lock"
}
