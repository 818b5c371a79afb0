/* Classes that share a name, and the loaders that keep them apart. */
#include "support/assembler.h"
#include "support/command.h"
#include "support/path_fixture.h"

#include <phial/hierarchy.h>

#define phial(...) run_phial(f->arena, __VA_ARGS__)

/* In every application, Main asks for the class that its own Names names. */
static const char main_class[] =
    "public class app/Main  public static method main ([Ljava/lang/String;)V"
    "  invokestatic app/Names.codec ()Ljava/lang/String;"
    "  invokestatic Class.forName (Ljava/lang/String;)Ljava/lang/Class; pop return"
    " public static method find ()V  \"app.Names\" invokestatic Class.forName "
    "(Ljava/lang/String;)Ljava/lang/Class;"
    "  invokevirtual Class.getDeclaredFields ()[Ljava/lang/reflect/Field; pop return ";

static const char *application(path_fixture *f, const char *codec)
{
    return ph_format(f->arena,
                     "%s public class app/Names  field of%s I  static method codec ()Ljava/lang/String; "
                     "\"java.util.%s\" areturn",
                     main_class, codec, codec);
}

static ph_bytes archive_of(path_fixture *f, const char *root, const char *source)
{
    zip_writer zip = zip_begin(f->arena);
    assembled_classes classes = assemble(f->arena, source);
    ph_each(class_, &classes)
        zip_add(&zip, ph_format(f->arena, "%s%s.class", root, class_->name), class_->bytes);
    return zip_end(&zip);
}

static ph_bytes war_of(path_fixture *f, const char *codec)
{
    return archive_of(f, "WEB-INF/classes/", application(f, codec));
}

static void assert_each_has_its_own_codec(path_fixture *f, const char *input, const char *loader)
{
    command_result result = phial("reflect", "--format=jsonl", input);
    assert_string_equal(result.err, "");
    const char *call =
        "\"method\":\"app.Main.main([Ljava/lang/String;)V\",\"bci\":3,\"api\":\"java.lang.Class."
        "forName(Ljava/lang/String;)Ljava/lang/Class;\",\"status\":\"resolved\",\"values\":";
    assert_contains(result.out, ph_format(f->arena, "{%s[[\"java.util.Map\"]]", call));
    assert_contains(result.out,
                    ph_format(f->arena, "{\"loader\":\"%s\",%s[[\"java.util.Set\"]]", loader, call));
}

static void each_application_sees_its_own_classes_however_it_is_packed(void **state)
{
    path_fixture *f = *state;
    zip_writer ear = zip_begin(f->arena);
    zip_add(&ear, "blog.war", war_of(f, "Map"));
    zip_add(&ear, "shop.war", war_of(f, "Set"));
    save_file(f, "site.ear", zip_end(&ear));
    assert_each_has_its_own_codec(f, "site.ear", "site.ear!/shop.war");

    save_file(f, "nested/blog.war", war_of(f, "Map"));
    save_file(f, "nested/shop.jar",
              zip_of(f->arena, "BOOT-INF/lib/a.jar", archive_of(f, "", application(f, "Set"))));
    assert_each_has_its_own_codec(f, "nested", "nested/shop.jar");

    const char *const codecs[] = {"Map", "Set"};
    for (size_t i = 0; i < PH_COUNT(codecs); i++) {
        assembled_classes classes = assemble(f->arena, application(f, codecs[i]));
        ph_each(class_, &classes)
            save_file(f, ph_format(f->arena, "webapps/%s/WEB-INF/classes/%s.class", codecs[i], class_->name),
                      class_->bytes);
    }
    assert_each_has_its_own_codec(f, "webapps", "webapps/Set");
}

static void a_name_is_looked_up_through_the_loader_of_the_caller(void **state)
{
    path_fixture *f = *state;
    save_file(f, "blog.war", war_of(f, "Map"));
    save_file(f, "shop.war", war_of(f, "Set"));
    const char *found = phial("reflect", "-m", "app.Main.find", "blog.war", "shop.war").out;
    const char *shop = strstr(found, "app.Main.find()V in shop.war\n");
    assert_non_null(shop);
    assert_contains(shop, "-> app.Names.ofSet in shop.war\n");
    assert_lacks(shop, "ofMap");
    assert_lacks(ph_copy_string(f->arena, (ph_string){found, (size_t)(shop - found)}), "ofSet");
    assert_contains(phial("classes", "--duplicates", "blog.war", "shop.war").out,
                    "app.Names  shop.war!/WEB-INF/classes/app/Names.class is kept apart from blog.war!/");
}

static void a_loader_that_is_passed_may_be_any(void **state)
{
    path_fixture *f = *state;
    save_file(f, "blog.war", war_of(f, "Map"));
    save_file(f, "shop.war", war_of(f, "Set"));
    save_file(
        f, "host.jar",
        archive_of(
            f, "",
            "public class Host  public static method load (Ljava/lang/ClassLoader;)V  aload 0 \"app.Names\""
            " invokevirtual ClassLoader.loadClass (Ljava/lang/String;)Ljava/lang/Class;"
            " invokevirtual Class.getDeclaredFields ()[Ljava/lang/reflect/Field; pop return"));
    const char *found = phial("reflect", "-m", "Host.load", "host.jar", "blog.war", "shop.war").out;
    assert_contains(found, "-> app.Names.ofMap\n");
    assert_contains(found, "-> app.Names.ofSet in shop.war\n");
}

static void calls_stay_within_their_loader(void **state)
{
    path_fixture *f = *state;
    save_file(f, "blog.war", war_of(f, "Map"));
    save_file(f, "shop.war", war_of(f, "Set"));
    const char *calls = phial("callgraph", "-m", "app.Main.main", "blog.war", "shop.war").out;
    const char *shop = strstr(calls, "app.Main.main([Ljava/lang/String;)V in shop.war\n");
    assert_non_null(shop);
    assert_contains(shop, "static app.Names.codec()Ljava/lang/String; in shop.war\n");
    assert_lacks(shop, "static app.Names.codec()Ljava/lang/String;\n");
    assert_lacks(ph_copy_string(f->arena, (ph_string){calls, (size_t)(shop - calls)}), "shop.war");
}

static void copies_that_agree_need_no_loader(void **state)
{
    path_fixture *f = *state;
    save_file(f, "app.war", war_of(f, "Map"));
    save_file(f, "app.jar", archive_of(f, "", application(f, "Map")));
    command_result result = phial("stats", "--format=jsonl", "app.war", "app.jar");
    assert_contains(result.out, "\"classes\":2,");
    assert_contains(result.err, "ignored 2 duplicate classes");
}

static void namesakes_are_unrelated_types(void **state)
{
    path_fixture *f = *state;
    save_file(f, "shared.jar",
              archive_of(f, "", "class a/Base  class a/Part extends a/Base  class a/User extends a/Part"));
    save_file(
        f, "own.war",
        archive_of(f, "WEB-INF/classes/",
                   "class a/Part  class a/Child extends a/Part  field parts [La/Part;  field base La/Base;"));
    const char *const inputs[] = {"own.war", "shared.jar"};
    ph_program *program = ph_program_open(&(ph_sources){inputs, PH_COUNT(inputs)});
    ph_classes parts = ph_find_classes(program, "a.Part", f->arena);
    assert_int_equal(parts.count, 2);
    const ph_class *child = ph_find_class(program, "a.Child");
    assert_string_equal(child->type->loader->name, "own.war");
    assert_ptr_equal(ph_find_class(program, "a.User")->superclass, parts.items[0]);
    assert_ptr_equal(child->superclass, parts.items[1]);
    assert_ptr_equal(child->fields[0].type->component, parts.items[1]->type);
    assert_ptr_equal(child->fields[1].type, ph_find_class(program, "a.Base")->type);
    assert_int_equal(ph_is_subtype(program, child->type, parts.items[0]->type), PH_NO);
    assert_ptr_equal(ph_join(program, parts.items[0]->type, parts.items[1]->type),
                     ph_common(ph_program_universe(program))->object);
    ph_program_close(program);
}

static void the_jdk_wins_as_in_the_jvm_and_the_copy_is_still_analysed(void **state)
{
    path_fixture *f = *state;
    save_file(
        f, "old.jar",
        archive_of(
            f, "",
            "public class javax/lang/model/SourceVersion"
            "  public static method isKeyword (Ljava/lang/CharSequence;)Z 0 ireturn"
            "  public static method own ()Z \"int\" invokestatic isKeyword (Ljava/lang/CharSequence;)Z "
            "ireturn"
            " public class Main"
            "  static method ask ()Z \"int\" invokestatic javax/lang/model/SourceVersion.isKeyword "
            "(Ljava/lang/CharSequence;)Z ireturn"
            "  public static method main ([Ljava/lang/String;)V  getstatic System.out Ljava/io/PrintStream;"
            "   invokestatic ask ()Z invokevirtual java/io/PrintStream.println (Z)V return"));
    command_result jvm =
        run_program(f->arena, ph_format(f->arena, "%s/bin/java", default_jdk(f)), "-cp", "old.jar", "Main");
    assert_string_equal(jvm.out, "true\n");
    assert_string_equal(phial("eval", "-m", "Main.ask", "old.jar").out, jvm.out);
    assert_string_equal(phial("eval", "-m", "*.own", "old.jar").out, "false\n");
    command_result stats = phial("stats", "--verify", "--format=jsonl", "old.jar");
    assert_contains(stats.out, "\"classes\":2,\"methods\":4,\"failed\":0");
    assert_contains(stats.err, "1 input class duplicates one of the JDK's");
}

static void a_class_path_may_bring_its_own_runtime(void **state)
{
    path_fixture *f = *state;
    save_file(f, "platform.jar", archive_of(f, "", "class java/lang/Object  class org/w3c/dom/Node"));
    save_jar_of(f, "app.jar", "App", 1);
    f->sources.class_path = "platform.jar";
    open_inputs(f, "app.jar");
    assert_string_equal(find_location(f, "org/w3c/dom/Node"), "platform.jar!/org/w3c/dom/Node.class");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        path_test(each_application_sees_its_own_classes_however_it_is_packed),
        path_test(a_name_is_looked_up_through_the_loader_of_the_caller),
        path_test(a_loader_that_is_passed_may_be_any),
        path_test(calls_stay_within_their_loader),
        path_test(copies_that_agree_need_no_loader),
        path_test(namesakes_are_unrelated_types),
        path_test(the_jdk_wins_as_in_the_jvm_and_the_copy_is_still_analysed),
        path_test(a_class_path_may_bring_its_own_runtime),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
