package app;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonIdentityInfo;
import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.annotation.JsonValue;
import com.fasterxml.jackson.annotation.ObjectIdGenerators;
import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.fasterxml.jackson.databind.annotation.JsonNaming;
import com.fasterxml.jackson.databind.annotation.JsonSerialize;
import com.fasterxml.jackson.databind.ser.std.ToStringSerializer;
import java.time.LocalDate;
import java.util.List;

/** Reads and writes JSON, with subtypes, creators, a module and classes that annotations name. */
public class Main {
    @JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "kind")
    @JsonSubTypes(@JsonSubTypes.Type(value = Book.class, name = "book"))
    interface Item {}

    record Book(String title, Code code) implements Item {}

    record Code(@JsonValue String text) {
        @JsonCreator
        static Code of(String text) {
            return new Code(text);
        }
    }

    @JsonNaming(PropertyNamingStrategies.SnakeCaseStrategy.class)
    @JsonIdentityInfo(generator = ObjectIdGenerators.IntSequenceGenerator.class)
    static class Order {
        public List<Item> items;
        public java.sql.Timestamp paid;
        private LocalDate dueDate;

        @JsonSerialize(using = ToStringSerializer.class)
        public LocalDate getDueDate() {
            return dueDate;
        }

        public void setDueDate(LocalDate date) {
            dueDate = date;
        }
    }

    public static void main(String[] args) throws Exception {
        ObjectMapper mapper = new ObjectMapper().findAndRegisterModules();
        String text = """
            [{"@id": 1, "due_date": "2020-01-02", "paid": 0, "items": [{"kind": "book", "title": "t", "code": "c"}]}]""";
        System.out.println(mapper.writeValueAsString(mapper.readValue(text, new TypeReference<List<Order>>() {})));
    }
}
