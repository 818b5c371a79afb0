class Exits {
    static void fail(int status) {
        if (status == 0)
            System.exit(1); // want "exits with status 1"
        System.exit(status); // want "exits with status status"
    }

    static void exit(int status) {
        exit(status - 1);
    }
}
