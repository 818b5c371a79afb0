package app;

import com.thoughtworks.xstream.XStream;
import com.thoughtworks.xstream.annotations.XStreamAlias;
import com.thoughtworks.xstream.annotations.XStreamImplicit;
import java.util.ArrayList;
import java.util.List;

/** Writes a tree of objects as XML, and reads it back without constructors. */
public class Main {
    interface Shape {}

    static class Circle implements Shape {
        private final double radius;

        Circle(double radius) {
            this.radius = radius;
        }
    }

    @XStreamAlias("drawing")
    static class Drawing {
        @XStreamImplicit
        private final List<Shape> shapes = new ArrayList<>();

        private String title = "sketch";
    }

    public static void main(String[] args) {
        XStream xstream = new XStream();
        xstream.allowTypesByWildcard(new String[] {"app.**"});
        xstream.processAnnotations(Drawing.class);
        Drawing drawing = new Drawing();
        drawing.shapes.add(new Circle(1));
        System.out.println(((Drawing) xstream.fromXML(xstream.toXML(drawing))).title);
    }
}
