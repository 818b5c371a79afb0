/* Numbers as Java prints them. */
#include <math.h>
#include <phial/text.h>
#include <stdio.h>
#include <stdlib.h>

void ph_put_int(ph_text *text, int64_t number)
{
    if (number < 0)
        ph_put_char(text, '-');
    uint64_t rest = number < 0 ? 0 - (uint64_t)number : (uint64_t)number;
    size_t length = 1;
    for (uint64_t probe = rest; probe >= 10; probe /= 10)
        length++;
    char *digits = ph_text_room(text, length);
    text->length += length;
    for (; length > 0; rest /= 10)
        digits[--length] = (char)('0' + rest % 10);
}

/* A positive number as d.ddd times a power of ten. */
typedef struct decimal {
    char digits[24];
    int count, exponent;
} decimal;

/* Like Java, starts at two digits, since the second is printed anyway: 4.9E-324, not 5.0E-324. */
static decimal shortest_decimal(double number, bool is_float)
{
    char printed[40];
    for (int precision = 1; precision <= 16; precision++) {
        snprintf(printed, sizeof printed, "%.*e", precision, number);
        if (is_float ? strtof(printed, NULL) == (float)number : strtod(printed, NULL) == number)
            break;
    }
    decimal result = {0};
    const char *c = printed;
    for (; *c != 'e'; c++)
        if (*c >= '0' && *c <= '9')
            result.digits[result.count++] = *c;
    result.exponent = (int)strtol(c + 1, NULL, 10);
    while (result.count > 1 && result.digits[result.count - 1] == '0')
        result.count--;
    return result;
}

static void put_real(ph_text *text, double number, bool is_float)
{
    if (signbit(number) && !isnan(number))
        ph_put_char(text, '-');
    if (!isfinite(number)) {
        ph_put(text, isnan(number) ? "NaN" : "Infinity");
        return;
    }
    decimal d = shortest_decimal(fabs(number), is_float);
    bool scientific = d.exponent < -3 || d.exponent >= 7;
    int units = scientific ? 0 : d.exponent; /* the index of the digit before the point */
    for (int i = PH_MIN(units, 0); i < PH_MAX(d.count, units + 2); i++) {
        ph_put_char(text, (char)(i >= 0 && i < d.count ? d.digits[i] : '0'));
        if (i == units)
            ph_put_char(text, '.');
    }
    if (scientific)
        ph_put_format(text, "E%d", d.exponent);
}

void ph_put_float(ph_text *text, float number)
{
    put_real(text, number, true);
}

void ph_put_double(ph_text *text, double number)
{
    put_real(text, number, false);
}
