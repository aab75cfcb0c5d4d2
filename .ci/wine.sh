# Windows Python under Debian's Wine, for the stage `windows` of .ci/run.

need_wine() {
  # Without the preloader, a new process now and then finds its addresses taken, and dies.
  need_debian_packages wine wine64 wine64-preloader binutils-mingw-w64-x86-64
  # Python 3.12 and later crash in Wine 8.
  CONDA_OVERRIDE_WIN=10 from_conda_forge "$tools/windows" --platform win-64 python=3.11
  rm -rf "$tools/windows/lib"  # Installed from Linux, it would be mistaken for Lib.
  export WINEPREFIX=$scratch/wine WINEDEBUG=-all WINEPATH="Z:${tools//\//\\}\\windows"
  # Wine's own C runtime lacks functions that NumPy needs, so prefer the one beside Python.
  export WINEDLLOVERRIDES="ucrtbase=n,b"
  # One server for the whole stage. Otherwise it stops after each command, as the next one starts.
  mkdir "$WINEPREFIX"
  wineserver --persistent
  in_windows "winecfg -v win10"

  # uv takes random bytes from a DLL that Wine 8 lacks. This one forwards to an older equivalent.
  printf 'EXPORTS\nProcessPrng = advapi32.SystemFunction036\n' >"$scratch/random.def"
  x86_64-w64-mingw32-ld --shared --entry=0 "$scratch/random.def" \
    -o "$WINEPREFIX/drive_c/windows/system32/bcryptprimitives.dll"
}

# Ends this run's own Wine, with any process that a test left behind.
stop_wine() {
  if [ -d "$scratch/wine" ]; then
    WINEPREFIX=$scratch/wine wineserver --kill || true  # It fails if none is running.
    WINEPREFIX=$scratch/wine wineserver --wait
  fi
}

# Runs one line in Windows' command interpreter, and gives its exit status.
in_windows() {
  # Through a file, since quotes do not survive Wine's command line. Python needs pipes for streams.
  printf '@%s\r\n' "$1" >"$scratch/line.bat"
  # Nothing waits for `cat`, since Wine's services and any stray worker keep its pipe open.
  LC_ALL=C.UTF-8 wine cmd /c "Z:${scratch//\//\\}\\line.bat" </dev/null > >(cat) 2>&1
}
