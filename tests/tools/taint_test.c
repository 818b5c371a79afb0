/* `phial taint` and `phial slice`. The labels of tests/fixtures/taint are model-labelled. */
#include "support/command.h"
#include "support/files.h"
#include "support/fixture.h"
#include "support/test.h"

#include <glob.h>
#include <jansson.h>
#include <phial/bitset.h>
#include <phial/map.h>
#include <stdlib.h>

#define CASES (FIXTURE_CLASSES("taint"))
#define JAR(name) "/usr/share/java/" name ".jar"

static ph_arena arena;
static const char *folder;

static const char *output_of(command_result result)
{
    if (result.status)
        fail_msg("%s", result.err);
    return result.out;
}

static const char *written(const char *name, const char *text)
{
    const char *path = ph_format(&arena, "%s/%s", folder, name);
    write_file(&arena, path, (ph_bytes){(const uint8_t *)text, strlen(text)});
    return path;
}

/* A set of keys such as "Sinks.java:12 sql". */
static ph_dictionary keys_of(const char *records)
{
    ph_dictionary keys = {0};
    for (const char *at = records; *at; at = strchr(at, '\n') + 1) {
        json_t *record = json_loadb(at, strcspn(at, "\n"), 0, NULL);
        const char *file;
        const char *rule;
        int line;
        json_t *path;
        assert_int_equal(json_unpack(record, "{s:s, s:i, s:s, s:o}", "file", &file, "line", &line, "rule",
                                     &rule, "path", &path),
                         0);
        assert_true(json_array_size(path) >= 2);
        ph_dictionary_add(&arena, &keys, ph_string_of(ph_format(&arena, "%s:%d %s", file, line, rule)));
        json_decref(record);
    }
    return keys;
}

static void check_cases(const char *class_path)
{
    static const char label[] = "// want \"";
    ph_dictionary found =
        keys_of(output_of(run_phial(&arena, "taint", "--format=jsonl", "-cp", class_path, CASES)));
    unsigned wanted = 0;
    unsigned met = 0;
    glob_t files;
    assert_int_equal(glob(SOURCE_DIR "/tests/fixtures/taint/*.java", 0, NULL, &files), 0);
    for (size_t i = 0; i < files.gl_pathc; i++) {
        unsigned line = 1;
        for (const char *at = read_file(&arena, files.gl_pathv[i]).chars; *at; line += *at++ == '\n') {
            if (strncmp(at, label, strlen(label)) != 0)
                continue;
            const char *rule = at + strlen(label);
            wanted++;
            met += ph_dictionary_get(&found, ph_string_of(ph_format(&arena, "%s:%u %.*s",
                                                                    strrchr(files.gl_pathv[i], '/') + 1, line,
                                                                    (int)strcspn(rule, "\""), rule))) != NULL;
        }
    }
    globfree(&files);
    print_message("%u of %u flows found, with %u false findings\n", met, wanted, found.map.count - met);
    assert_in_range(wanted, 100, 1000);
    assert_int_equal(met, wanted);
    assert_true(100 * (found.map.count - met) <= 5 * found.map.count);
}

static void the_cases_come_out_right_with_and_without_the_servlet_api(void **state)
{
    check_cases(JAR("servlet-api"));
    check_cases(folder);
}

static void threads_do_not_change_the_paths(void **state)
{
    assert_string_equal(output_of(run_phial(&arena, "taint", "-j1", CASES)),
                        output_of(run_phial(&arena, "taint", "-j4", CASES)));
}

static void sarif_has_the_paths(void **state)
{
    json_t *log =
        json_loads(output_of(run_phial(&arena, "taint", "--format=sarif", "-m", "Sinks.*", CASES)), 0, NULL);
    const char *rule;
    const char *first;
    assert_int_equal(json_unpack(log, "{s:[{s:[{s:s, s:[{s:[{s:[{s:{s:{s:s}}}]}]}]}]}]}", "runs", "results",
                                 "ruleId", &rule, "codeFlows", "threadFlows", "locations", "location",
                                 "message", "text", &first),
                     0);
    assert_contains(rule, "taint/");
    assert_contains(first, "comes from");
    json_decref(log);
}

static void sarif_keeps_to_what_github_takes(void **state)
{
    const char *pass = written("many.c", "#include <phial/pass.h>\n"
                                         "static void run(ph_context *cx, const ph_ir *ir) { for (int i = 0; "
                                         "i < 25003; i++) ph_report(cx, 0, \"%d\", i); }\n"
                                         "PH_PASS(many, .run = run);\n");
    command_result result =
        run_phial(&arena, "run", "--pass", pass, "--format=sarif", "-m", "CommandLine.main", CASES);
    json_t *log = json_loads(output_of(result), 0, NULL);
    assert_int_equal(
        json_array_size(json_object_get(json_array_get(json_object_get(log, "runs"), 0), "results")), 25000);
    assert_contains(result.err, "the first 25000 of 25003 findings");
    assert_non_null(strstr(result.out, "The last 3 of 25003 findings are left out."));
    json_decref(log);
}

static void a_mistake_in_the_rules_has_its_line(void **state)
{
    static const char *const mistakes[][2] = {
        {"{\n\"sinks\": [\n}", "line 3, column 1"},
        {"{\n\"sink\": []}", "line 2: \"sink\" is no key"},
        {"{\"sinks\": [{\"rule\": \"a\", \"method\": \"A.b]\"},\n{\"rule\": \"a\",\n\"methd\": \"A.b\"}]}",
         "line 3: \"methd\" is no key"},
        {"{\"sinks\": [\r\n{\"method\": \"A.b\"}]}", "line 2: a sink needs a \"rule\""},
        {"{\"sinks\": [{\"rule\": \"a\", \"method\": \"A.b\",\n\"at\": -1}]}", "line 2: \"at\" must be"},
        {"{\"sanitizers\": [{\"method\": \"A.b\",\n\n\"rules\": [\"sqll\"]}]}",
         "line 3: no sink has the rule \"sqll\""},
        {"{\"sources\": [{\"method\": \"read\"}]}", "line 1: \"read\" needs its class"},
    };
    for (size_t i = 0; i < PH_COUNT(mistakes); i++) {
        command_result result =
            run_phial(&arena, "taint", "--rules", written("rules.json", mistakes[i][0]), CASES);
        assert_int_equal(result.status, 2);
        assert_contains(result.err, mistakes[i][1]);
    }
    const char *unmatched =
        written("rules.json", "\xEF\xBB\xBF{\"sinks\": [\n{\"rule\": \"a\", \"method\": \"No.such\"}]}");
    assert_contains(run_phial(&arena, "taint", "--rules", unmatched, CASES).err,
                    "rules.json:2: the rule for No.such matches nothing");
}

static void a_slice_starts_anywhere(void **state)
{
    const char *source = written("Lone.java", "class Lone {\n"
                                              "    private static int of(int[] items, int i) {\n"
                                              "        int k = i + 1;\n"
                                              "        int copy = items[k];\n"
                                              "        int other = k * 3;\n"
                                              "        int last = copy;\n"
                                              "        return last;\n"
                                              "    }\n"
                                              "}\n");
    assert_string_equal(
        output_of(run_phial(&arena, "slice", "--at", "Lone.java:7", "--thin", source)),
        "Lone.java:4: int copy = items[k];\nLone.java:6: int last = copy;\nLone.java:7: return last;\n");
    assert_contains(output_of(run_phial(&arena, "slice", "--at", "Lone.java:7", "--format=jsonl", source)),
                    "{\"method\":\"Lone.of([II)I\",\"file\":\"Lone.java\",\"line\":3}");
    assert_contains(run_phial(&arena, "slice", "--at", "Lone.java:9", source).err,
                    "no input has code at Lone.java:9");
}

static void an_object_stays_in_the_slice_when_its_holder_changes(void **state)
{
    const char *source =
        written("Moved.java", "import java.util.*;\n"
                              "class Moved {\n"
                              "    String held;\n"
                              "    Moved next;\n"
                              "    public static void main(String[] args) {\n"
                              "        Moved first = new Moved(), holder = new Moved();\n"
                              "        first.held = args[0];\n"
                              "        holder.next = first;\n"
                              "        Moved taken = holder.next;\n"
                              "        holder.next = new Moved();\n"
                              "        System.out.println(taken.held);\n"
                              "        StringBuilder text = new StringBuilder();\n"
                              "        List<StringBuilder> copy = new ArrayList<>(List.of(text));\n"
                              "        text.append(args[1]);\n"
                              "        System.out.println(copy.get(0).substring(0));\n"
                              "    }\n"
                              "}\n");
    assert_contains(output_of(run_phial(&arena, "slice", "--at", "Moved.java:11", "--thin", source)),
                    "Moved.java:7:");
    assert_contains(output_of(run_phial(&arena, "slice", "--at", "Moved.java:15", "--thin", source)),
                    "Moved.java:14:");
}

static void each_arm_of_a_branch_is_in_the_slice(void **state)
{
    const char *source = written("Arms.java", "class Arms {\n"
                                              "    public static void main(String[] args) {\n"
                                              "        int r;\n"
                                              "        if (args.length > 0)\n"
                                              "            r = 1;\n"
                                              "        else\n"
                                              "            r = 2;\n"
                                              "        System.out.println(r);\n"
                                              "    }\n"
                                              "}\n");
    assert_string_equal(output_of(run_phial(&arena, "slice", "--at", "Arms.java:8", "--thin", source)),
                        "Arms.java:5: r = 1;\nArms.java:7: r = 2;\nArms.java:8: System.out.println(r);\n");
    assert_string_equal(output_of(run_phial(&arena, "slice", "--at", "Arms.java:5", "--forward", source)),
                        "Arms.java:5: r = 1;\nArms.java:8: System.out.println(r);\n");
}

static void a_call_that_throws_or_exits_is_a_branch(void **state)
{
    const char *source =
        written("Checked.java", "class Checked {\n"
                                "    static void check(int n) {\n"
                                "        if (n > 3)\n"
                                "            throw new IllegalArgumentException();\n"
                                "    }\n"
                                "    static void quit(int n) {\n"
                                "        if (n > 4)\n"
                                "            System.exit(1);\n"
                                "    }\n"
                                "    static void forgive(int n) {\n"
                                "        try { check(n); } catch (IllegalArgumentException e) { }\n"
                                "    }\n"
                                "    public static void main(String[] args) {\n"
                                "        int first = args[0].length();\n"
                                "        int second = args[1].length();\n"
                                "        forgive(args[2].length());\n"
                                "        check(first);\n"
                                "        quit(second);\n"
                                "        if (args.length > 5)\n"
                                "            System.out.println(\"many\");\n"
                                "        System.out.println(\"done\");\n"
                                "        check(7);\n"
                                "    }\n"
                                "}\n");
    const char *slice = output_of(run_phial(&arena, "slice", "--at", "Checked.java:21", source));
    ph_bitset lines = ph_bitset_new(&arena, 32);
    for (const char *at = slice; *at; at = strchr(at, '\n') + 1)
        ph_bitset_add(lines, (uint32_t)strtol(strchr(at, ':') + 1, NULL, 10));
    for (uint32_t line = 1; line < 32; line++)
        if (ph_bitset_has(lines, line) != (line == 3 || line == 4 || line == 7 || line == 8 || line == 14 ||
                                           line == 15 || line == 17 || line == 18 || line == 21))
            fail_msg("line %u is wrong in\n%s", line, slice);
}

static void a_slice_has_the_equals_that_a_collection_calls(void **state)
{
    const char *source =
        written("Keys.java", "import java.util.*;\n"
                             "class Keys {\n"
                             "    int id;\n"
                             "    Keys(int id) { this.id = id; }\n"
                             "    public boolean equals(Object other) { return ((Keys) other).id == id; }\n"
                             "    public static void main(String[] args) {\n"
                             "        List<Keys> all = new ArrayList<>();\n"
                             "        all.add(new Keys(1));\n"
                             "        System.out.println(all.contains(new Keys(args.length)));\n"
                             "    }\n"
                             "}\n");
    assert_contains(output_of(run_phial(&arena, "slice", "--at", "Keys.java:9", source)), "Keys.java:5:");
}

static void an_exception_gets_to_the_handler_that_a_framework_calls(void **state)
{
    const char *api = JAR("servlet-api");
    const char *source = written(
        "Shop.java",
        "import javax.servlet.http.*;\n"
        "public class Shop {\n"
        "    public void buy(HttpServletRequest request) {\n"
        "        throw new IllegalStateException(request.getParameter(\"item\"));\n"
        "    }\n"
        "    public void failed(IllegalStateException e, HttpServletResponse response) throws Exception {\n"
        "        response.getWriter().print(e.getMessage());\n"
        "    }\n"
        "}\n");
    assert_contains(output_of(run_phial(&arena, "taint", "-cp", api, source)), "Shop.java:7: xss");
}

/* H2 is large, and the address of a database gets into nearly all of its fields. */
static void a_library_that_the_input_floods_is_taken_by_its_signatures(void **state)
{
    const char *source = written(
        "Flood.java", "import java.sql.*;\n"
                      "class Flood {\n"
                      "    public static void main(String[] args) throws Exception {\n"
                      "        var connection = new org.h2.Driver().connect(args[0], null);\n"
                      "        connection.createStatement().execute(\"SELECT 1\");\n"
                      "        var cache = org.h2.util.SmallLRUCache.<String, String>newInstance(9);\n"
                      "        cache.put(\"a\", org.h2.util.StringUtils.toUpperEnglish(args[1]));\n"
                      "        Runtime.getRuntime().exec(cache.get(\"a\"));\n"
                      "        Runtime.getRuntime().exec(org.h2.util.StringUtils.quoteIdentifier(\"ls\"));\n"
                      "    }\n"
                      "}\n");
    command_result result = run_phial(&arena, "taint", "--format=jsonl", "-cp", (JAR("h2")), source);
    ph_dictionary found = keys_of(output_of(result));
    assert_contains(result.err, "by their signatures, and results within them are incomplete: org.h2.");
    assert_non_null(ph_dictionary_get(&found, ph_string_of("Flood.java:8 command")));
    assert_null(ph_dictionary_get(&found, ph_string_of("Flood.java:9 command")));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_cases_come_out_right_with_and_without_the_servlet_api),
        cmocka_unit_test(threads_do_not_change_the_paths),
        cmocka_unit_test(sarif_has_the_paths),
        cmocka_unit_test(sarif_keeps_to_what_github_takes),
        cmocka_unit_test(a_mistake_in_the_rules_has_its_line),
        cmocka_unit_test(a_slice_starts_anywhere),
        cmocka_unit_test(a_call_that_throws_or_exits_is_a_branch),
        cmocka_unit_test(a_slice_has_the_equals_that_a_collection_calls),
        cmocka_unit_test(an_exception_gets_to_the_handler_that_a_framework_calls),
        cmocka_unit_test(an_object_stays_in_the_slice_when_its_holder_changes),
        cmocka_unit_test(each_arm_of_a_branch_is_in_the_slice),
        cmocka_unit_test(a_library_that_the_input_floods_is_taken_by_its_signatures),
    };
    folder = make_temporary_folder(&arena);
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    remove_folder(folder);
    ph_arena_free(&arena);
    return failed;
}
