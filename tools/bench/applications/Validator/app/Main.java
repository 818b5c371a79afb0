package app;

import jakarta.validation.Constraint;
import jakarta.validation.ConstraintValidator;
import jakarta.validation.ConstraintValidatorContext;
import jakarta.validation.Payload;
import jakarta.validation.Valid;
import jakarta.validation.Validation;
import jakarta.validation.constraints.Min;
import jakarta.validation.constraints.NotBlank;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.util.List;
import org.hibernate.validator.messageinterpolation.ParameterMessageInterpolator;

/** Validates nested beans with standard constraints and one of its own. */
public class Main {
    @Retention(RetentionPolicy.RUNTIME)
    @Constraint(validatedBy = IsEven.class)
    public @interface Even {
        String message() default "{even}";

        Class<?>[] groups() default {};

        Class<? extends Payload>[] payload() default {};
    }

    public static class IsEven implements ConstraintValidator<Even, Integer> {
        @Override
        public boolean isValid(Integer number, ConstraintValidatorContext context) {
            return number % 2 == 0;
        }
    }

    static class Line {
        @Even
        @Min(2)
        private int count = 1;
    }

    static class Order {
        private final List<@Valid Line> lines = List.of(new Line());

        @NotBlank
        String getCustomer() {
            return "";
        }
    }

    public static void main(String[] args) {
        var factory = Validation.byDefaultProvider().configure().messageInterpolator(new ParameterMessageInterpolator()).buildValidatorFactory();
        factory.getValidator().validate(new Order()).forEach(violation -> System.out.println(violation.getMessage()));
    }
}
