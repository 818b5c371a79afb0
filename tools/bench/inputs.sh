# shellcheck shell=bash
# The inputs of the benchmarks, for the scripts that source this file after tools/setup.sh.

# "The 23 libraries": each a Debian package and its jar.
libraries=(
    ant:ant libbyte-buddy-java:byte-buddy libcommons-lang3-java:commons-lang3 libderby-java:derby
    libguava-java:guava libh2-java:h2 libhsqldb-java:hsqldb libjackson2-databind-java:jackson-databind
    librhino-java:js liblog4j2-java:log4j-{api,core} liblogback-java:logback-{classic,core}
    libnetty-java:netty-{common,handler,transport} libspring-aop-java:spring3-aop
    libspring-beans-java:spring3-beans libspring-context-java:spring3-context libspring-core-java:spring3-core
    libspring-web-java:spring3-web libtomcat10-embed-java:tomcat10-embed-core libxstream-java:xstream
)

# Notes their packages as needed, and lists their jars in `library_jars`.
need_libraries() {
    library_jars=()
    for library in "${libraries[@]}"; do
        library_jars+=("/usr/share/java/${library#*:}.jar")
        need "${library%:*}" test -e "${library_jars[-1]}"
    done
}

# Writes Hello.class in the working directory.
make_hello() {
    echo 'class Hello { public static void main(String[] args) { System.out.println("Hello"); } }' >Hello.java
    "${JAVA_HOME:+$JAVA_HOME/bin/}javac" Hello.java
}

# Notes the packages of the real programs, and Maven.
need_applications() {
    need librhino-java test -f /usr/share/java/js.jar
    need libh2-java test -f /usr/share/java/h2.jar
    need ant test -f /usr/share/java/ant.jar
    need maven has_command mvn
}

# make_application NAME: builds that folder of applications/ in the working directory, and puts the class path of its
# profile's libraries in `application_libraries`.
make_application() {
    # shellcheck disable=SC2154 # tools/setup.sh sets it.
    local sources=$root/tools/bench/applications
    quietly mvn -B -f "$sources/pom.xml" -P "$1" dependency:copy-dependencies "-DoutputDirectory=$PWD/$1-libraries"
    printf -v application_libraries '%s:' "$1-libraries"/*.jar
    application_libraries=${application_libraries%:}
    cp -r "$sources/$1" .
    "${JAVA_HOME:+$JAVA_HOME/bin/}javac" -g -proc:none -parameters -cp "$application_libraries" "$1"/app/*.java
    rm "$1"/app/*.java
}

# Writes script.js for Rhino and script.sql for H2 in the working directory.
write_scripts() {
    cat >script.js <<'END'
var list = new java.util.ArrayList();
list.add(JSON.stringify({a: /x+/.exec('xx')}));
function fibonacci(n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
print(fibonacci(15), new Date(0).toISOString(), [3, 1, 2].sort().map(function (x) { return x * 2; }));
END
    cat >script.sql <<'END'
create table t(id int primary key, n varchar(9));
insert into t select x, 'n' || x from system_range(1, 50);
create index on t(n);
select n, count(*) from t group by n order by 1;
update t set n = upper(n);
delete from t where id > 3;
END
}
