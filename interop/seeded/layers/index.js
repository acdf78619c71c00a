import base from './base.js';
import eras from './eras.js';
import features from './features.js';
import oddities from './oddities.js';
import patterns from './patterns.js';
import transports from './transports.js';

export const LAYERS = [...base, ...eras, ...transports, ...features, ...patterns, ...oddities];
