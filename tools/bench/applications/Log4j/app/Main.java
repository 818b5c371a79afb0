package app;

import org.apache.logging.log4j.LogManager;

/** Logs one line, with the default configuration. */
public class Main {
    public static void main(String[] args) {
        LogManager.getLogger(Main.class).error("started with {} arguments", args.length);
    }
}
