# Writes OUTPUT, a C file that holds one hash of all the files in MODULES.
foreach(module IN LISTS MODULES)
  file(SHA256 "${module}" hash)
  string(SHA256 fingerprint "${fingerprint}${hash}")
endforeach()
file(WRITE "${OUTPUT}"
     "__attribute__((used)) static const char fingerprint[] = \"${fingerprint}\";\n")
