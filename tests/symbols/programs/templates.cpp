// Inlined templates from the standard library, a lambda that is not inlined, and aliases.
#include "spin.h"

#include <algorithm>
#include <functional>
#include <vector>

namespace shop
{
template <typename T>
APART void
order (std::vector<T> &items)
{
  std::sort (items.begin (), items.end ());
}
}

int
main ()
{
  std::vector<unsigned long> items (5000);
  std::function<void ()> fill = [&] () APART {
    for (auto &item : items)
      item = sink = stir (sink + 1);
  };

  FOR_MS (100)
  {
    fill ();
    shop::order (items);
  }
}
