/* What is known of whether `assert` statements run. As with `java -ea`, those of the JDK never do. */
#ifndef PHIAL_ASSERTIONS_H
#define PHIAL_ASSERTIONS_H

typedef enum ph_assertions { PH_ASSERTIONS_UNKNOWN, PH_ASSERTIONS_ON, PH_ASSERTIONS_OFF } ph_assertions;

#endif
