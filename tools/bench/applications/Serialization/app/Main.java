package app;

import java.io.*;
import java.lang.reflect.Proxy;
import java.text.MessageFormat;
import java.time.LocalDate;
import java.util.*;
import org.apache.commons.lang3.SerializationUtils;
import org.apache.commons.lang3.builder.ToStringBuilder;

/** Copies objects by serialization and prints them by reflection, behind a proxy and with a bundle. */
public class Main {
    enum Status { OPEN }

    abstract static class Entity implements Serializable {
        UUID id = UUID.randomUUID();
    }

    interface Payment extends Serializable {}

    record Card(String number, LocalDate expiry) implements Payment {}

    static class Invoice extends Entity {
        Status status = Status.OPEN;
        List<Payment> payments = new ArrayList<>();
        Map<String, Integer> counts = new HashMap<>(Map.of("a", 1));
        long[] totals = {1};
    }

    interface Printer {
        String print(Object value);
    }

    static <T> T traced(Class<T> type, T target) {
        return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, (proxy, method, args) -> method.invoke(target, args)));
    }

    public static void main(String[] args) {
        Invoice invoice = new Invoice();
        invoice.payments.add(new Card("1", LocalDate.now()));
        Printer printer = traced(Printer.class, value -> value.toString());
        String text = ToStringBuilder.reflectionToString(SerializationUtils.clone(invoice));
        System.out.println(MessageFormat.format(ResourceBundle.getBundle("app.messages").getString("copied"), printer.print(text)));
    }
}
