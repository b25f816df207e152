// A link in a chain of DLLs. Its function counts the links from here down.
#ifdef BELOW
__declspec(dllimport) int BELOW(void);
__declspec(dllexport) int OWN(void) { return BELOW() + 1; }
#else
__declspec(dllexport) int OWN(void) { return 1; }
#endif
