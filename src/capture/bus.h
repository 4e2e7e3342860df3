/* Where the helper is on the system bus. helper/README.md describes its methods. */
#pragma once

#define HL_HELPER_BUS_NAME "org.hotline.Helper1"
#define HL_HELPER_PATH "/org/hotline/Helper1"
#define HL_HELPER_INTERFACE "org.hotline.Helper1"
