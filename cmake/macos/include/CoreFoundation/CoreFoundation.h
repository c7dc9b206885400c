#pragma once

#include <Availability.h>
#include <dispatch/dispatch.h>
#include <math.h>
#include <string.h>

using CFTimeInterval = double;
#define CFSTR(text) nullptr
