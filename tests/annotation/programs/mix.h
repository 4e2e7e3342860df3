static inline __attribute__ ((always_inline)) unsigned long
mix (unsigned long hash, unsigned long n)
{
  do hash = hash * 6364136223846793005UL + (hash >> 7); while (--n); /* in the header */
  return hash;
}
