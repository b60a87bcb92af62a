; Inserts Drover's macros in the order of electron-builder's script, whose plug-ins are not to be had offline.
Unicode true
Name Drover
OutFile "${OUT_FILE}"
InstallDir "$PROGRAMFILES64\Drover"
!define isUpdated '"" != ""'
!include "${BUILD_RESOURCES_DIR}\drover.nsh"
!include MUI2.nsh

!insertmacro customPageAfterChangeDir
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English

Function .onInit
  SetRegView 64
  !insertmacro customInit
FunctionEnd

Section
  SetOutPath "${RUNTIME}"
  WriteUninstaller "$INSTDIR\uninstall.exe"
  !insertmacro customInstall
SectionEnd

Section Uninstall
  !insertmacro customUnInstall
SectionEnd
