#include "trilace/ps1_looks.h"
