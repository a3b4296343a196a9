// Runs the Lua script on standard input.
#include <stdio.h>

#include "lauxlib.h"
#include "lualib.h"

int main(void) {
  lua_State *lua = luaL_newstate();
  luaL_openlibs(lua);
  int status = luaL_dofile(lua, NULL);
  if (status != LUA_OK) printf("error: %s\n", lua_tostring(lua, -1));
  lua_close(lua);
  return status;
}
