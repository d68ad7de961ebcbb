# Writes OUTPUT, a C file that holds the hash of each file in MODULES.
foreach(module IN LISTS MODULES)
  file(SHA256 "${module}" hash)
  string(APPEND fingerprint "${hash}")
endforeach()
file(WRITE "${OUTPUT}"
     "__attribute__((used)) static const char fingerprint[] = \"${fingerprint}\";\n")
