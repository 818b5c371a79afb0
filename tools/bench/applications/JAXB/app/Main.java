package app;

import jakarta.xml.bind.JAXBContext;
import jakarta.xml.bind.annotation.*;
import jakarta.xml.bind.annotation.adapters.XmlAdapter;
import jakarta.xml.bind.annotation.adapters.XmlJavaTypeAdapter;
import java.time.Year;
import java.util.List;

/** Reads and writes XML, with an adapter and a subtype that annotations name. */
public class Main {
    @XmlRootElement
    @XmlAccessorType(XmlAccessType.FIELD)
    static class Library {
        private List<Item> item;
    }

    enum Cover { HARD }

    @XmlSeeAlso(Book.class)
    static class Item {
        @XmlAttribute
        Cover cover;

        @XmlJavaTypeAdapter(YearAdapter.class)
        public Year year;
    }

    static class Book extends Item {}

    static class YearAdapter extends XmlAdapter<String, Year> {
        @Override
        public Year unmarshal(String text) {
            return Year.parse(text);
        }

        @Override
        public String marshal(Year year) {
            return year.toString();
        }
    }

    public static void main(String[] args) throws Exception {
        JAXBContext context = JAXBContext.newInstance(Library.class);
        Object library = context.createUnmarshaller().unmarshal(Main.class.getResource("../library.xml"));
        context.createMarshaller().marshal(library, System.out);
    }
}
