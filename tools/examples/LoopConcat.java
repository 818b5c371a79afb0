class LoopConcat {
    static String join(String[][] rows) {
        String all = "";
        for (String[] row : rows) {
            for (String cell : row)
                if (cell != null)
                    all += cell; // want "java.lang.String all grows in a loop of depth 2"
            all += "\n"; // want "depth 1"
        }
        return all + ".";
    }

    static void fresh(int count) {
        for (int i = 0; i < count; i++)
            System.out.println("line " + i);
    }
}
