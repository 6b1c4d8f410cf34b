// Atomic operations for a processor that has none. These programs have one thread and no interrupts.

#define EXCHANGE(Word, size)                                                                           \
  Word exchange_##size(Word* at, Word expected, Word value) asm("__sync_val_compare_and_swap_" #size); \
  Word exchange_##size(Word* at, Word expected, Word value) {                                          \
    const Word old = *at;                                                                              \
    if (old == expected) *at = value;                                                                  \
    return old;                                                                                        \
  }

EXCHANGE(unsigned char, 1)
EXCHANGE(unsigned short, 2)
EXCHANGE(unsigned, 4)
