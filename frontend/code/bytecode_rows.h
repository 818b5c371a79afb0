/* Makes the ph_bytecode_info of a row of bytecodes.def. */
#ifndef PHIAL_FRONTEND_CODE_BYTECODE_ROWS_H
#define PHIAL_FRONTEND_CODE_BYTECODE_ROWS_H

#include <phial/bytecode.h>

#define PH_BYTECODE_INFO(form, operands, meaning, implied)                                                   \
    {                                                                                                        \
        PH_FORM_##form, meaning, PH_OPERANDS_##operands, implied                                             \
    }

/* For each layout of operands: the instruction's length, and the bits and signedness of the first operand. */
#define PH_OPERANDS_NONE 1, 0, false
#define PH_OPERANDS_U1 2, 8, false
#define PH_OPERANDS_S1 2, 8, true
#define PH_OPERANDS_U2 3, 16, false
#define PH_OPERANDS_S2 3, 16, true
#define PH_OPERANDS_S4 5, 32, true
#define PH_OPERANDS_U1_S1 3, 8, false
#define PH_OPERANDS_U2_U1 4, 16, false
#define PH_OPERANDS_U2_U2 5, 16, false
#define PH_OPERANDS_VARIES 0, 0, false

#endif
