package app;

import com.opencsv.bean.AbstractBeanField;
import com.opencsv.bean.CsvBindAndSplitByName;
import com.opencsv.bean.CsvBindByName;
import com.opencsv.bean.CsvCustomBindByName;
import com.opencsv.bean.CsvRecurse;
import com.opencsv.bean.CsvToBeanBuilder;
import com.opencsv.bean.StatefulBeanToCsvBuilder;
import java.io.InputStreamReader;
import java.io.StringWriter;
import java.util.List;

/** Reads rows into nested beans with a converter, and writes beans of another class. */
public class Main {
    public static class Upper extends AbstractBeanField<String, String> {
        @Override
        protected Object convert(String text) {
            return text.toUpperCase();
        }
    }

    public static class Address {
        @CsvCustomBindByName(converter = Upper.class)
        private String city;
    }

    public static class Customer {
        @CsvBindByName
        private int age;

        @CsvBindAndSplitByName(elementType = String.class)
        private List<String> tags;

        @CsvRecurse
        private Address address;

        public void setAge(int age) {
            this.age = age;
        }
    }

    public static class Summary {
        private int count;

        public int getCount() {
            return count;
        }
    }

    public static void main(String[] args) throws Exception {
        var rows = new InputStreamReader(Main.class.getResourceAsStream("/customers.csv"));
        Summary summary = new Summary();
        summary.count = new CsvToBeanBuilder<Customer>(rows).withType(Customer.class).build().parse().size();
        StringWriter text = new StringWriter();
        new StatefulBeanToCsvBuilder<Summary>(text).build().write(List.of(summary));
        System.out.println(text);
    }
}
