class Taint {
    static void unchecked(String file) throws Exception {
        String command = System.getenv("EDITOR").trim() + " " + file;
        Runtime.getRuntime().exec(command); // want "runs command"
    }

    static void checked() throws Exception {
        String editor = System.getenv("EDITOR");
        if ("vi".equals(editor) || editor.equals("nano"))
            Runtime.getRuntime().exec(editor);
        else
            Runtime.getRuntime().exec(editor); // want "runs editor"
    }
}
