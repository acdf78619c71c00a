import base from './base.js';
import features from './features.js';
import oddities from './oddities.js';
import patterns from './patterns.js';
import transports from './transports.js';

export const LAYERS = [...base, ...transports, ...features, ...patterns, ...oddities];
