#!/usr/bin/env node
import { main } from '../local/main.ts';

main(['task']);
