// Fetches the real programs ahead of the tests, which otherwise fetch each on first need.
import {installTools} from '../__tests__/lab/tools.js'

installTools()
