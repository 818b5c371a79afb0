// Each finding must match the pattern of a comment on its line, and each such pattern a finding.
class Demo {
    static String quoted(String text) {
        return "'" + text + "'";
    }

    public static void main(String[] args) {
        System.out.println(quoted(System.getenv("TOKEN"))); // want "a secret is printed"
        System.out.println(quoted("hello"));
    }
}
