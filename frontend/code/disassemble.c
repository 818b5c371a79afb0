/* One instruction as text, much as javap shows it. */
#include <phial/class_file.h>

static void put_switch(ph_text *text, const ph_code *code, uint32_t bci)
{
    ph_switch table = ph_switch_at(code, bci);
    for (uint32_t i = 0; i < table.case_count; i++)
        ph_put_format(text, "%d: %d, ", ph_switch_case(&table, i).key,
                      (int32_t)bci + ph_switch_case(&table, i).offset);
    ph_put_format(text, "default: %d", (int32_t)bci + table.default_offset);
}

/* Code that is never reached may name anything. */
static void put_pool_entry(ph_text *text, ph_class_file *file, ph_bytecode bytecode)
{
    uint32_t index = (uint32_t)bytecode.operand;
    const ph_type *type = bytecode.form == PH_FORM_NEWARRAY ? ph_new_array_type(file, bytecode)
                          : bytecode.form == PH_FORM_TYPED  ? ph_pool_type(file, index)
                                                            : NULL;
    ph_constant constant;
    if (type)
        ph_put_type(text, type);
    else if (ph_pool_field(file, index))
        ph_put_field_ref(text, ph_pool_field(file, index));
    else if (ph_pool_method(file, index))
        ph_put_method_ref(text, ph_pool_method(file, index));
    else if (ph_pool_call_site(file, index))
        ph_put_dynamic(text, ph_pool_call_site(file, index));
    else if (ph_pool_constant(file, index, &constant))
        ph_put_constant(text, constant);
    else
        ph_put_format(text, "#%u", index);
}

void ph_put_bytecode(ph_text *text, ph_class_file *file, const ph_code *code, uint32_t bci)
{
    ph_bytecode bytecode = ph_decode(code, bci);
    ph_put(text, ph_mnemonic(bytecode.opcode));
    if (bytecode.length == 1)
        return;
    ph_put_char(text, ' ');
    if (bytecode.form == PH_FORM_SWITCH)
        put_switch(text, code, bci);
    else if (bytecode.form >= PH_FORM_IF_ZERO && bytecode.form <= PH_FORM_JSR)
        ph_put_int(text, (int64_t)bci + bytecode.operand);
    else if (bytecode.form == PH_FORM_LDC ||
             (bytecode.form >= PH_FORM_TYPED && bytecode.form <= PH_FORM_INVOKE))
        put_pool_entry(text, file, bytecode);
    else
        ph_put_int(text, bytecode.operand);
    if (bytecode.form == PH_FORM_IINC)
        ph_put_format(text, " %d", ph_increment(code, bci));
}
