@echo off
rem Prints the number of requests in one web server log, which has one to a line.
setlocal
if not exist "%~1" (
  echo There is no file "%~1". 1>&2
  exit /b 1
)
set hits=0
for /F "usebackq" %%L in ("%~1") do set /a hits+=1 >nul
rem Expanded late, so that an ampersand in the name stays text.
set "name=%~n1"
setlocal EnableDelayedExpansion
echo Total Hits For !name!: %hits%
