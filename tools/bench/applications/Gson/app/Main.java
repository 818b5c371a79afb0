package app;

import com.google.gson.GsonBuilder;
import com.google.gson.annotations.SerializedName;
import java.util.List;
import java.util.Map;

/** Reads and writes JSON through fields, without constructors. */
public class Main {
    enum Size { @SerializedName("s") SMALL }

    record Item(String name, Size size) {}

    static class Order {
        private List<Item> items;
        private Map<String, java.sql.Date> dates;

        Order(int unused) {}
    }

    public static void main(String[] args) {
        var gson = new GsonBuilder().setPrettyPrinting().setDateFormat("yyyy").create();
        Order order = gson.fromJson("{items: [{name: a, size: s}], dates: {due: '2020'}}", Order.class);
        System.out.println(order.items.get(0).name() + order.dates + gson.toJson(order));
    }
}
