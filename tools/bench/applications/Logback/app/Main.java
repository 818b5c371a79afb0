package app;

import org.slf4j.LoggerFactory;

/** Logs through the appenders that logback.xml names. */
public class Main {
    public static void main(String[] args) {
        LoggerFactory.getLogger(Main.class).error("started with {} arguments", args.length, new IllegalStateException());
    }
}
