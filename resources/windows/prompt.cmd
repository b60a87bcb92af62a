@echo off
rem The Drover Command Prompt: all of HPC Pack's command names, node and test included.
for %%F in ("%~dp0..\..\bin") do set "PATH=%%~fF\prompt;%%~fF;%PATH%"
title Drover Command Prompt
