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
  in_windows "winecfg -v win10"

  # uv takes random bytes from a DLL that Wine 8 lacks. This one forwards to an older equivalent.
  printf 'EXPORTS\nProcessPrng = advapi32.SystemFunction036\n' >"$scratch/random.def"
  x86_64-w64-mingw32-ld --shared --entry=0 "$scratch/random.def" \
    -o "$WINEPREFIX/drive_c/windows/system32/bcryptprimitives.dll"
}

# Runs one line in Windows' command interpreter, and gives its exit status.
in_windows() {
  # Through a file, since quotes do not survive Wine's command line. Python needs pipes for streams.
  printf '@%s\r\n' "$1" >"$scratch/line.bat"
  LC_ALL=C.UTF-8 wine cmd /c "Z:${scratch//\//\\}\\line.bat" </dev/null 2>&1 | cat
}
