import Autocomplete, { createFilterOptions } from '@mui/material/Autocomplete';
import TextField from '@mui/material/TextField';
import { useState, type ReactNode } from 'react';

interface AdderProps {
  label: string;
  options: string[];
  textOf?: (option: string) => string;
  /** Enter also adds a text that is not among the options. */
  takesAny?: boolean;
  onAdd: (option: string) => void;
}

const firstMatches = createFilterOptions<string>({ limit: 100 });

/** A field that finds one of many options, hands it over, and is empty again. */
export function Adder({ label, options, textOf = String, takesAny = false, onAdd }: AdderProps): ReactNode {
  const [typed, type] = useState('');
  return (
    <Autocomplete
      size="small"
      autoHighlight
      freeSolo={takesAny}
      options={options}
      filterOptions={firstMatches}
      getOptionLabel={textOf}
      value={null}
      inputValue={typed}
      onInputChange={(_event, text, reason) => type(reason === 'input' ? text : '')}
      onChange={(_event, option) => option && onAdd(option)}
      // Enter must not also submit the form.
      onKeyDown={(event) => event.key === 'Enter' && event.preventDefault()}
      renderInput={({ slotProps, ...rest }) => (
        <TextField
          {...rest}
          placeholder={`${label}…`}
          slotProps={{ ...slotProps, htmlInput: { ...slotProps.htmlInput, 'aria-label': label } }}
        />
      )}
      sx={{ width: 280, '&& .MuiOutlinedInput-root': { py: 0.25 } }}
    />
  );
}
