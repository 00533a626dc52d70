/* Exposes Mesa's constant evaluator on standard input and output.
 *
 *   driver list   a line per opcode: NAME, then TYPE:BITS:COMPONENTS for each source and for the result
 *   driver        reads lines of OPCODE_INDEX WIDTH MODE HEX... and answers each with HEX... or "trap"
 */
#include <inttypes.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>

#include "nir.h"
#include "nir_constant_expressions.h"

#define EVERY_WIDTH(flag) (flag##_FP16 | flag##_FP32 | flag##_FP64)

/* In the order of MODES in judge.ts. */
static const unsigned MODES[] = {
   0,
   EVERY_WIDTH(FLOAT_CONTROLS_ROUNDING_MODE_RTZ),
   EVERY_WIDTH(FLOAT_CONTROLS_DENORM_FLUSH_TO_ZERO),
};

#ifdef MESA_26
#include "util/u_cpu_detect.h"

/* A processor with no features, so that Mesa converts halves in portable code. */
struct _util_cpu_caps_state_t _util_cpu_caps_state;
void _util_cpu_detect_once(void) {}
#endif

static sigjmp_buf recovery;

static void recover(int signal_number) { siglongjmp(recovery, signal_number); }

static unsigned at_least_one(unsigned count) { return count ? count : 1; }

static void print_operand(nir_alu_type type, unsigned components)
{
   nir_alu_type base = nir_alu_type_get_base_type(type);
   const char *name = base == nir_type_float ? "float" : base == nir_type_bool ? "bool" : base == nir_type_int ? "int" : "uint";
   printf(" %s:%u:%u", name, (unsigned)nir_alu_type_get_type_size(type), components);
}

static void list(void)
{
   for (const nir_op_info *op = nir_op_infos; op < nir_op_infos + nir_num_opcodes; op++) {
      printf("%s", op->name);
      for (unsigned i = 0; i < op->num_inputs; i++) print_operand(op->input_types[i], op->input_sizes[i]);
      print_operand(op->output_type, op->output_size);
      printf("\n");
   }
}

static void answer(nir_op index, unsigned width, unsigned mode)
{
   const nir_op_info *op = &nir_op_infos[index];
   nir_const_value values[16][16] = {0}, result[16] = {0}, *sources[16];
   for (unsigned i = 0; i < op->num_inputs; i++) {
      sources[i] = values[i];
      for (unsigned c = 0; c < at_least_one(op->input_sizes[i]); c++)
         if (scanf("%" SCNx64, &values[i][c].u64) != 1) exit(2);
   }
   if (sigsetjmp(recovery, 0)) {
      printf("trap\n");
      return;
   }
   unsigned count = at_least_one(op->output_size);
#ifdef MESA_26
   nir_eval_const_opcode(index, result, NULL, count, width, sources, mode);
#else
   nir_eval_const_opcode(index, result, count, width, sources, mode);
#endif
   for (unsigned c = 0; c < count; c++) printf("%" PRIx64 "%c", result[c].u64, c + 1 < count ? ' ' : '\n');
}

int main(int argc, char **argv)
{
   if (argc > 1) {
      list();
      return 0;
   }
   /* The evaluator divides INT_MIN by -1, and asserts on some operands. */
   struct sigaction action = { .sa_handler = recover, .sa_flags = SA_NODEFER };
   sigaction(SIGFPE, &action, NULL);
   sigaction(SIGABRT, &action, NULL);

   unsigned index, width, mode;
   while (scanf("%u %u %u", &index, &width, &mode) == 3) answer(index, width, MODES[mode]);
   return 0;
}
